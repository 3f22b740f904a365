package usage

import (
	"encoding/binary"
	"errors"
)

// Classes is a number of units, by how they are billed.
type Classes struct {
	Included int64 `json:"included"`
	Granted  int64 `json:"granted"`
	Overage  int64 `json:"overage"`
	Unbilled int64 `json:"unbilled"`
}

// Units returns the units of all classes.
func (c Classes) Units() int64 { return c.Included + c.Granted + c.Overage + c.Unbilled }

// Line is an entry as it waits in usage_details to be rolled up. Calls of the
// outcomes Allowed and Observed are requests. Figures may be negative.
type Line struct {
	Origin
	Calls int64
	Classes
}

// numbers lists a line's numbers in their stored order.
func (l *Line) numbers() [10]*int64 {
	return [...]*int64{
		&l.Account, &l.Key, &l.Endpoint, &l.Period, &l.Minute,
		&l.Calls, &l.Included, &l.Granted, &l.Overage, &l.Unbilled,
	}
}

// appendTo packs a line: its numbers as varints, its outcome, and unless that
// is Allowed, the reason's code and the limit's name behind its length.
func (l *Line) appendTo(packed []byte) []byte {
	for _, n := range l.numbers() {
		packed = binary.AppendVarint(packed, *n)
	}
	packed = append(packed, byte(l.Outcome))
	if l.Outcome == Allowed {
		return packed
	}
	packed = append(packed, byte(reasonCode(l.Reason)), byte(len(l.Limit)))
	return append(packed, l.Limit...)
}

var errBrokenLine = errors.New("usage: a detail row ends inside a line")

// ReadLines calls each for every line of a detail row. The line is reused.
func ReadLines(packed []byte, each func(*Line)) error {
	var line Line
	for len(packed) > 0 {
		line = Line{}
		for _, n := range line.numbers() {
			value, size := binary.Varint(packed)
			if size <= 0 || size == len(packed) {
				return errBrokenLine
			}
			*n, packed = value, packed[size:]
		}
		line.Outcome, packed = Outcome(packed[0]), packed[1:]
		if line.Outcome != Allowed {
			if len(packed) < 2 || len(packed) < 2+int(packed[1]) {
				return errBrokenLine
			}
			end := 2 + int(packed[1])
			line.Reason, line.Limit, packed = reasonOf(int64(packed[0])), string(packed[2:end]), packed[end:]
		}
		each(&line)
	}
	return nil
}
