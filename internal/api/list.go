package api

import (
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/paging"
)

// list is one page of records.
type list[T any] struct {
	Items      []T     `json:"items" nullable:"false"`
	NextCursor *string `json:"next_cursor" doc:"Pass it as cursor for the next page. Null on the last page."`
}

// newList returns a page. An empty cursor marks the last.
func newList[T any](items []T, cursor string) list[T] {
	page := list[T]{Items: items}
	if items == nil {
		page.Items = []T{}
	}
	if cursor != "" {
		page.NextCursor = &cursor
	}
	return page
}

// Paging is the query of every list that comes in pages.
type Paging struct {
	Cursor string `query:"cursor" doc:"The next_cursor of the page before."`
	Limit  int    `query:"limit" doc:"The size of the page."`
}

// pageByID returns a page of records whose cursor is their id. It fetches one
// record more than it returns, to know whether another page follows.
func pageByID[T any](p Paging, idOf func(T) int64, fetch func(after int64, limit int) ([]T, error)) (list[T], error) {
	var fields fault.Fields
	after, size := paging.ByID(&fields, p.Cursor, p.Limit)
	if err := fields.Err(); err != nil {
		return list[T]{}, err
	}
	items, err := fetch(after, size+1)
	return newList(paging.CutByID(items, size, idOf)), err
}
