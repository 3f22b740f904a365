// Package paging checks the size and the cursor of a list that comes in pages,
// and cuts a page from what was read.
package paging

import (
	"cmp"
	"strconv"

	"github.com/headroom/headroom/internal/fault"
)

// Sizes of a page.
const (
	DefaultSize = 100
	MaxSize     = 1000
)

// Size returns the size of the page that a limit asks for. 0 asks for the default.
func Size(problems *fault.Fields, limit int) int {
	if limit < 0 || limit > MaxSize {
		problems.Add("limit", "must be from 1 to %d", MaxSize)
	}
	return cmp.Or(limit, DefaultSize)
}

// RejectCursor reports a cursor that no page could have returned.
func RejectCursor(problems *fault.Fields) {
	problems.Add("cursor", "must be one that the page before returned")
}

// BySlug checks the cursor of a list that is ordered by slug, and returns the size of the page.
func BySlug(problems *fault.Fields, cursor string, limit int) int {
	if cursor != "" && !fault.IsSlug(cursor) {
		RejectCursor(problems)
	}
	return Size(problems, limit)
}

// ByID returns the id that a cursor holds, which is 0 on the first page, and the size of the page.
func ByID(problems *fault.Fields, cursor string, limit int) (after int64, size int) {
	after, err := strconv.ParseInt(cursor, 10, 64)
	if cursor != "" && (err != nil || after < 1) {
		RejectCursor(problems)
	}
	return after, Size(problems, limit)
}

// Cut takes a list that was read with one item more than size, and returns the
// page and the next page's cursor, or "" if none follows.
func Cut[T any](items []T, size int, cursor func(T) string) (page []T, next string) {
	if len(items) <= size {
		return items, ""
	}
	return items[:size], cursor(items[size-1])
}

// CutByID is Cut for a list whose cursor is an id.
func CutByID[T any](items []T, size int, id func(T) int64) (page []T, next string) {
	return Cut(items, size, func(item T) string { return strconv.FormatInt(id(item), 10) })
}
