package series

import (
	"context"
	"io"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/sheet/table"
)

// slice is what one strand, or everything, did in one point.
type slice struct {
	start time.Time
	Part
}

func sliceColumns(q Query) []table.Column[slice] {
	columns := []table.Column[slice]{{Name: string(q.Step), Cell: func(s *slice) table.Cell { return table.Time(s.start) }}}
	d, split := dimensions[q.Split]
	if split {
		columns = append(columns, table.Column[slice]{Name: string(q.Split), Cell: func(s *slice) table.Cell { return table.Text(s.Name) }})
	}
	number := func(name string, of func(*slice) int64) {
		columns = append(columns, table.Column[slice]{Name: name, Cell: func(s *slice) table.Cell { return table.Int(of(s)) }})
	}
	if split && d != byRefusal {
		number(string(q.Split)+"_id", func(s *slice) int64 { return s.ID })
	}
	number("requests", func(s *slice) int64 { return s.Requests })
	number("refused", func(s *slice) int64 { return s.Refused })
	number("observed", func(s *slice) int64 { return s.Observed })
	number("units", func(s *slice) int64 { return s.Units })
	number("included", func(s *slice) int64 { return s.Included })
	number("granted", func(s *slice) int64 { return s.Granted })
	number("overage", func(s *slice) int64 { return s.Overage })
	number("unbilled", func(s *slice) int64 { return s.Unbilled })
	return columns
}

// WriteCSV writes a timeline with a row for each point or, if it is split, for
// each strand that was active in a point. Times carry the account's offset.
func (s *Service) WriteCSV(ctx context.Context, actor access.Actor, account *accounts.Account, q Query, w io.Writer) error {
	t, err := s.Timeline(ctx, actor, account, q)
	if err != nil {
		return err
	}
	_, split := dimensions[q.Split]
	return table.CSV.Write(w, table.Stream("Usage", sliceColumns(q), func(yield func(slice, error) bool) {
		for i, shares := range t.Shares() {
			point := &t.Points[i]
			if !split && !yield(slice{point.Start, Part{Figures: point.Figures}}, nil) {
				return
			}
			for at, f := range shares {
				if f != (Figures{Shadowed: f.Shadowed}) && !yield(slice{point.Start, Part{t.Strands[at].ID, t.Strands[at].Name, f}}, nil) {
					return
				}
			}
		}
	}))
}
