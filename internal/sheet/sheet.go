// Package sheet reads CSV files as spreadsheets and people save them, and keeps
// text from becoming a formula in those that Headroom writes.
//
// A file may hold secrets in any cell, so no message repeats a cell that is
// long enough to be one, unless it has the shape of a date or a number.
package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/headroom/headroom/internal/fault"
)

// Field is what errors call the file as a whole.
const Field = "document"

const (
	maxLineBytes = 64 << 10
	howToSave    = `save it as "CSV UTF-8"`
)

// Column is something that a file may say about each row.
type Column struct {
	Name string
	// Also lists other headers for it. Case, spaces and punctuation never matter.
	Also     []string
	Required bool
}

// Format is the columns and limits of one kind of file.
type Format struct {
	Columns           []Column
	MaxBytes, MaxRows int
}

// Sheet is the rows of a file that are below its header and not empty.
type Sheet struct {
	Rows []Row
	// Ignored lists the headers that name no column.
	Ignored []string
	// Problems gathers what the rows find wrong with their cells.
	Problems Problems

	places map[string]int
}

// Read fails if the file as a whole cannot be read. What is wrong with one row
// is left in the sheet's Problems.
func (f Format) Read(file io.Reader) (*Sheet, error) {
	text, err := f.decode(file)
	if err != nil {
		return nil, err
	}
	h, err := f.findHeader(text)
	if err != nil {
		return nil, err
	}
	s, err := f.newSheet(h)
	if err != nil {
		return nil, err
	}
	reader := newReader(h.below, h.separator)
	// A line break inside a cell starts no new row in a spreadsheet.
	for above := h.row; ; {
		cells, err := reader.Read()
		if broken, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, invalid(`has a stray or unclosed quotation mark in row %d; put the whole cell in quotation marks and double each one inside it`, above+broken.StartLine)
		} else if err != nil {
			break
		}
		line, _ := reader.FieldPos(0)
		row := Row{Number: above + line, sheet: s, cells: cells}
		for _, cell := range cells {
			above -= strings.Count(cell, "\n")
		}
		if s.add(row, h.cells); len(s.Rows) > f.MaxRows {
			return nil, fault.On(fault.TooLarge, Field, "must have at most %s rows; split it", humanize.Comma(int64(f.MaxRows)))
		}
	}
	if len(s.Rows) == 0 && len(s.Problems.Found) == 0 {
		return nil, invalid("has no rows below its header")
	}
	return s, nil
}

// add keeps a row, unless it is empty or its cells do not line up with the header.
func (s *Sheet) add(row Row, header []string) {
	empty := true
	for i, cell := range row.cells {
		if row.cells[i] = strings.TrimSpace(cell); row.cells[i] == "" {
			continue
		}
		if empty = false; i >= len(header) || header[i] == "" {
			s.Problems.Add(row.Number, letters(i), "has a value but no header; if a cell to its left holds the separator, put that cell in quotation marks")
			return
		}
	}
	if !empty {
		s.Rows = append(s.Rows, row)
	}
}

// decode returns the file as text whose lines end in \n.
func (f Format) decode(file io.Reader) (string, error) {
	data, err := ReadAll(file, f.MaxBytes)
	if err != nil {
		return "", err
	}
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")) {
		return "", invalid("is a workbook, such as .xlsx, and not CSV; open it and %s", howToSave)
	}
	// Excel's plain "CSV" is Windows-1252 in Western Europe and the Americas.
	var unmarked transform.Transformer = transform.Nop
	if !utf8.Valid(data) {
		unmarked = charmap.Windows1252.NewDecoder()
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(unmarked), data)
	// The replacement character also stands for any bytes that are not UTF-8.
	if err != nil || bytes.ContainsAny(data, "\x00\uFFFD") {
		return "", invalid("is not text in UTF-8, in Windows-1252, or in UTF-16 with a byte-order mark; %s", howToSave)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	for line := range strings.Lines(text) {
		if len(line) > maxLineBytes {
			return "", invalid("has a line of more than %d KB", maxLineBytes>>10)
		}
	}
	return text, nil
}

// ReadAll reads an upload of at most maxBytes, which is whole megabytes.
func ReadAll(file io.Reader, maxBytes int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(file, int64(maxBytes)+1))
	if err != nil {
		return nil, invalid("did not arrive whole; send it again")
	}
	if len(data) > maxBytes {
		return nil, fault.On(fault.TooLarge, Field, "must be at most %d MB", maxBytes>>20)
	}
	return data, nil
}

func newReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	// Trimming would take a tab for a space, and so drop empty cells.
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	return reader
}

func invalid(format string, args ...any) error {
	return fault.On(fault.Invalid, Field, format, args...)
}
