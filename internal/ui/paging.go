package ui

import (
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/views"
)

const pageSize = 50

// with returns the page's own address with one parameter set, or removed if
// value is empty.
func with(c echo.Context, name, value string) string {
	to := *c.Request().URL
	query := to.Query()
	if query.Del(name); value != "" {
		query.Set(name, value)
	}
	to.RawQuery = query.Encode()
	return to.RequestURI()
}

func search(c echo.Context) string { return strings.TrimSpace(c.QueryParam("q")) }

// numberedPage cuts the page that the address asks for out of a whole list. A
// page that does not exist is the nearest that does.
func numberedPage[T any](c echo.Context, all []T) ([]T, views.Paging) {
	last := max((len(all)+pageSize-1)/pageSize, 1)
	page, _ := strconv.Atoi(c.QueryParam("page"))
	page = min(max(page, 1), last)
	var paging views.Paging
	if page > 1 {
		paging.Previous = with(c, "page", strconv.Itoa(page-1))
	}
	if page < last {
		paging.Next = with(c, "page", strconv.Itoa(page+1))
	}
	return all[(page-1)*pageSize : min(page*pageSize, len(all))], paging
}

// cursorPaging links the pages of a list whose cursor is the named parameter
// of the address. next is empty on the last page.
func cursorPaging(c echo.Context, name, next string) (paging views.Paging) {
	if c.QueryParam(name) != "" {
		paging.First = with(c, name, "")
	}
	if next != "" {
		paging.Next = with(c, name, next)
	}
	return paging
}

// idPage cuts a list that was read with one item more than size down to a page.
// Its links lead back to the element of the same name.
func idPage[T any](c echo.Context, name string, items []T, size int, id func(T) int64) ([]T, views.Paging) {
	var next string
	if len(items) > size {
		items, next = items[:size], strconv.FormatInt(id(items[size-1]), 10)
	}
	paging := cursorPaging(c, name, next)
	for _, address := range []*string{&paging.First, &paging.Next} {
		if *address != "" {
			*address += "#" + name
		}
	}
	return items, paging
}
