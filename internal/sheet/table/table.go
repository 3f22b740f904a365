// Package table writes rows as CSV or as a workbook. Every export goes through
// it, so text stays text and numbers stay numbers in all of them.
package table

import (
	"io"
	"iter"
	"strings"
)

// Format is a kind of file. Its value is the file's extension.
type Format string

// The formats.
const (
	CSV  Format = "csv"
	XLSX Format = "xlsx"
)

// Formats lists every format.
func Formats() []Format { return []Format{CSV, XLSX} }

// ContentType returns the format's media type.
func (f Format) ContentType() string {
	if f == XLSX {
		return "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
	}
	return "text/csv; charset=utf-8"
}

// Write writes a file. A workbook has a sheet for each table; CSV has room for
// one, and holds the last. If the first row fails, nothing has been written.
func (f Format) Write(w io.Writer, tables ...Table) error {
	if f == XLSX {
		return writeWorkbook(w, tables)
	}
	return writeCSV(w, tables[len(tables)-1])
}

// Table is rows under a header.
type Table struct {
	// Name is that of its sheet in a workbook.
	Name   string
	Header []string
	// Rows may reuse its slice. It yields nothing after an error.
	Rows iter.Seq2[[]Cell, error]
}

// Column is one thing that a table says about each T.
type Column[T any] struct {
	Name string
	Cell func(*T) Cell
}

// Stream returns the table of rows that are read as it is written.
func Stream[T any](name string, columns []Column[T], rows iter.Seq2[T, error]) Table {
	t := Table{Name: name}
	for _, column := range columns {
		t.Header = append(t.Header, column.Name)
	}
	t.Rows = func(yield func([]Cell, error) bool) {
		var (
			cells = make([]Cell, len(columns))
			row   T
			err   error
		)
		for row, err = range rows {
			if err != nil {
				yield(nil, err)
				return
			}
			for i, column := range columns {
				cells[i] = column.Cell(&row)
			}
			if !yield(cells, nil) {
				return
			}
		}
	}
	return t
}

// Of returns the table of rows that are at hand.
func Of[T any](name string, columns []Column[T], rows []T) Table {
	return Stream(name, columns, func(yield func(T, error) bool) {
		for _, row := range rows {
			if !yield(row, nil) {
				return
			}
		}
	})
}

// Pages yields the rows of one page after another, until next says that there
// are no more. It holds nothing but the page while its caller works.
func Pages[T any](next func() (page []T, more bool, err error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for {
			page, more, err := next()
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			for _, row := range page {
				if !yield(row, nil) {
					return
				}
			}
			if !more {
				return
			}
		}
	}
}

// FormatOf returns the format that a file's name ends in, if it is one.
func FormatOf(name string) (Format, bool) {
	for _, f := range Formats() {
		if strings.HasSuffix(strings.ToLower(name), "."+string(f)) {
			return f, true
		}
	}
	return "", false
}
