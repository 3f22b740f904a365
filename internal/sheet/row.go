package sheet

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"
)

// Row is one row of a sheet. A cell that is empty, missing or unreadable reads
// as nothing, and an unreadable one leaves a problem in the sheet.
type Row struct {
	// Number counts from 1, as a spreadsheet shows it.
	Number int

	sheet *Sheet
	cells []string
}

// Raw returns a cell without the spaces around it.
func (r Row) Raw(column string) string {
	if i, ok := r.sheet.places[column]; ok && i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

// Text returns a cell as it was before AsText.
func (r Row) Text(column string) string {
	text := r.Raw(column)
	if looksLikeFormula(text) {
		return strings.TrimPrefix(text, "'")
	}
	return text
}

// AsText keeps a spreadsheet from reading a cell as a formula.
func AsText(text string) string {
	if looksLikeFormula(text) {
		return "'" + text
	}
	return text
}

// looksLikeFormula sees past apostrophes, so that text which begins with one reads back whole.
func looksLikeFormula(text string) bool {
	return strings.IndexAny(strings.TrimLeft(text, " '"), "=+-@\t\r") == 0
}

// Whole reads a number of 0 or more.
func (r Row) Whole(column string) *int64 { return read(r, column, parseWhole) }

// Bool reads yes or no.
func (r Row) Bool(column string) *bool { return read(r, column, parseBool) }

// Time reads a date, with or without a time. Without an offset it is in zone.
func (r Row) Time(column string, zone *time.Location) *time.Time {
	return read(r, column, func(text string) (time.Time, error) { return parseTime(text, zone) })
}

// Reject records a problem with a cell.
func (r Row) Reject(column, format string, args ...any) {
	r.sheet.Problems.Add(r.Number, column, format, args...)
}

func read[T any](r Row, column string, parse func(string) (T, error)) *T {
	text := r.Raw(column)
	if text == "" {
		return nil
	}
	value, err := parse(strings.Join(strings.Fields(text), " "))
	if err != nil {
		r.Reject(column, "holds %s, which %s", Quote(text), err)
		return nil
	}
	return &value
}

var dateOrNumber = regexp.MustCompile(`^(\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}[ T][\d:.+ APMZ-]{4,18}|\d{1,3}([,. ]\d{3}){1,6}([.,]\d{1,2})?)$`)

// Quote returns a cell for a message, unless it could be a secret in the wrong column.
func Quote(text string) string {
	const shortestSecret = 16
	if n := utf8.RuneCountInString(text); n >= shortestSecret && !dateOrNumber.MatchString(text) {
		return fmt.Sprintf("a text of %d characters", n)
	}
	return fmt.Sprintf("%q", text)
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "yes", "y", "true", "t", "1", "x", "on", "wahr", "vrai", "verdadero":
		return true, nil
	case "no", "n", "false", "f", "0", "off", "falsch", "faux", "falso":
		return false, nil
	default:
		return false, errors.New("must be yes or no")
	}
}
