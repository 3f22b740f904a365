package table

import (
	"strconv"
	"time"
)

type kind uint8

const (
	blank kind = iota
	text
	number
	instant
)

// Cell is one value. The zero Cell is empty.
type Cell struct {
	kind kind
	text string
	at   time.Time
}

// Text is a cell that no spreadsheet takes for a formula.
func Text(s string) Cell { return Cell{kind: text, text: s} }

// Int is a whole number.
func Int(n int64) Cell { return Decimal(strconv.FormatInt(n, 10)) }

// Decimal is a number such as -0.20, which keeps its decimals. An empty one is an empty cell.
func Decimal(s string) Cell {
	if s == "" {
		return Cell{}
	}
	return Cell{kind: number, text: s}
}

// Time is RFC 3339 in CSV. A workbook knows no zones, and has the date and time
// that t has in its own location.
func Time(t time.Time) Cell { return Cell{kind: instant, at: t} }

// Optional is the cell of a value that may be missing.
func Optional[T any](value *T, cell func(T) Cell) Cell {
	if value == nil {
		return Cell{}
	}
	return cell(*value)
}
