package sheet

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/headroom/headroom/internal/fault"
)

// MaxProblems is how many problems of one file are reported.
const MaxProblems = 100

// Problems is what is wrong with a file's cells.
type Problems struct {
	// Labels says where the file has each column, such as "C (plan)".
	Labels map[string]string
	Found  []Problem
}

// Problem is what is wrong with one cell.
type Problem struct {
	Row             int
	Column, Message string
}

// Add records a problem, whose message reads on from the cell's name.
func (p *Problems) Add(row int, column, format string, args ...any) {
	if !p.Full() {
		p.Found = append(p.Found, Problem{row, column, fmt.Sprintf(format, args...)})
	}
}

// Full reports whether further problems would go unreported.
func (p *Problems) Full() bool { return len(p.Found) >= MaxProblems }

// Err returns an Invalid error that names each cell, in the order of the rows, or nil.
func (p *Problems) Err() error {
	var fields fault.Fields
	for _, problem := range slices.SortedStableFunc(slices.Values(p.Found), func(a, b Problem) int { return a.Row - b.Row }) {
		fields.Add(fmt.Sprintf("row %d, column %s", problem.Row, cmp.Or(p.Labels[problem.Column], problem.Column)), "%s", problem.Message)
	}
	return fields.Err()
}
