package reports

import (
	"context"
	"iter"
	"slices"

	"github.com/headroom/headroom/internal/sheet/table"
)

// sorted returns in order the rows that produce puts.
func sorted[R any](ctx context.Context, order func(a, b R) int, produce func(context.Context, func(R)) error) (iter.Seq2[R, error], error) {
	var rows []R
	err := produce(ctx, func(row R) { rows = append(rows, row) })
	slices.SortFunc(rows, order)
	return table.Pages(func() ([]R, bool, error) { return rows, false, nil }), err
}
