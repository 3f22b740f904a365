package ui

import (
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/paging"
	"github.com/headroom/headroom/views"
)

const pageSize = 50

// numberedPage cuts the page that the address asks for out of a whole list. A
// page that does not exist is the nearest that does.
func numberedPage[T any](c echo.Context, all []T) ([]T, views.Paging) {
	last := max((len(all)+pageSize-1)/pageSize, 1)
	page, _ := strconv.Atoi(c.QueryParam("page"))
	page = min(max(page, 1), last)
	var links views.Paging
	if page > 1 {
		links.Previous = with(c, "page", strconv.Itoa(page-1))
	}
	if page < last {
		links.Next = with(c, "page", strconv.Itoa(page+1))
	}
	return all[(page-1)*pageSize : min(page*pageSize, len(all))], links
}

// cursorPaging links the pages of a list whose cursor is the named parameter
// of the address. next is empty on the last page.
func cursorPaging(c echo.Context, name, next string) (links views.Paging) {
	if c.QueryParam(name) != "" {
		links.First = with(c, name, "")
	}
	if next != "" {
		links.Next = with(c, name, next)
	}
	return links
}

// idPage cuts a list that was read with one item more than size down to a page.
// Its links lead back to the element of the same name.
func idPage[T any](c echo.Context, name string, items []T, size int, id func(T) int64) ([]T, views.Paging) {
	items, next := paging.CutByID(items, size, id)
	links := cursorPaging(c, name, next)
	for _, address := range []*string{&links.First, &links.Next} {
		if *address != "" {
			*address += "#" + name
		}
	}
	return items, links
}
