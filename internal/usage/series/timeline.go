package series

import (
	"context"
	"iter"
	"strings"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/fault"
)

// Step is how long each point of a timeline is.
type Step string

// The steps.
const (
	Hourly   Step = "hour"
	Daily    Step = "day"
	Periodic Step = "period"
)

// Split is what a timeline's figures are told apart by. Every point has its
// classes, so SplitClass makes no strands.
type Split string

// The splits.
const (
	SplitClass    Split = "class"
	SplitKey      Split = "key"
	SplitEndpoint Split = "endpoint"
	SplitLimit    Split = "limit"
)

var dimensions = map[Split]dimension{SplitKey: byKey, SplitEndpoint: byEndpoint, SplitLimit: byRefusal}

// Query asks for a timeline. An empty Split is SplitClass.
type Query struct {
	Range
	Step  Step
	Split Split
}

// Strand is one key, endpoint or cause of refusals, with its sum over a timeline.
type Strand struct {
	Part
	// Reason and Limit are set under SplitLimit.
	Reason client.Reason
	Limit  string
}

// Timeline is an account's usage over time.
type Timeline struct {
	Points []Point
	Total  Figures
	// Strands are the largest first. A partner gets none for a shadow limit.
	Strands []Strand
	// Breakdown is empty unless the timeline is split.
	Breakdown Breakdown
	// Forgotten is whether some of it lies further back than its step is kept.
	Forgotten bool

	// packed holds each point's breakdowns, and places the strand of each label.
	packed    [][][]byte
	places    map[label]int
	dimension dimension
}

// Timeline returns every hour, day or period that overlaps the range, in the
// account's time zone and in order.
func (s *Service) Timeline(ctx context.Context, actor access.Actor, account *accounts.Account, q Query) (Timeline, error) {
	kept, mostDays := daily, MaxDays
	if q.Step == Hourly {
		kept, mostDays = quarterly, MaxDaysOfHours
	}
	sp, err := s.readable(actor, account, q.Range, mostDays)
	if err != nil {
		return Timeline{}, err
	}
	d, split := dimensions[q.Split]
	if !split && q.Split != SplitClass && q.Split != "" {
		return Timeline{}, fault.On(fault.Invalid, "split", "must be class, key, endpoint or limit")
	}
	var g grid
	switch q.Step {
	case Hourly:
		g = sp.hourGrid()
	case Daily:
		g = sp.dayGrid()
	case Periodic:
		g = sp.periodGrid(account.Calendar)
	default:
		return Timeline{}, fault.On(fault.Invalid, "step", "must be hour, day or period")
	}
	g.params.AccountID, g.params.WithBreakdown = account.ID, split
	rows, err := s.rows(ctx, sp, g.params)
	if err != nil {
		return Timeline{}, err
	}
	t := Timeline{Points: g.points, packed: make([][][]byte, len(g.points)), Forgotten: sp.from.Unix() < kept.oldestKept(s.store.Now())}
	var sum tally
	for i := range rows {
		if at := g.place(&rows[i]); at >= 0 {
			t.Points[at].Add(figuresOfRow(rows[i]))
			t.Total.Add(figuresOfRow(rows[i]))
			t.packed[at] = append(t.packed[at], rows[i].Breakdown)
			if err := sum.add(rows[i].Breakdown); err != nil {
				return Timeline{}, err
			}
		}
	}
	if !split {
		return t, nil
	}
	if t.Breakdown, err = s.breakdownOf(ctx, actor, &sum, t.Total); err != nil {
		return Timeline{}, err
	}
	t.findStrands(&sum, d)
	return t, nil
}

func (t *Timeline) findStrands(sum *tally, d dimension) {
	t.places, t.dimension = map[label]int{}, d
	add := func(l label, name string) {
		t.places[l] = len(t.Strands)
		t.Strands = append(t.Strands, Strand{Part{l.id, name, sum.shares[sum.index[l]].Figures}, l.reason, l.limit})
	}
	for _, part := range map[dimension][]Part{byKey: t.Breakdown.Keys, byEndpoint: t.Breakdown.Endpoints}[d] {
		add(label{dimension: d, id: part.ID}, part.Name)
	}
	if d == byRefusal {
		for _, r := range t.Breakdown.Refusals {
			add(label{dimension: d, reason: r.Reason, limit: r.Limit}, strings.TrimSpace(string(r.Reason)+" "+r.Limit))
		}
	}
}

// Shares yields each point's index with its figures for each strand. The slice is reused.
func (t *Timeline) Shares() iter.Seq2[int, []Figures] {
	return func(yield func(int, []Figures) bool) {
		figures := make([]Figures, len(t.Strands))
		for i, breakdowns := range t.packed {
			clear(figures)
			for _, packed := range breakdowns {
				// Each was read whole when the timeline was made.
				for r := (reader{rest: packed}); len(r.rest) > 0; {
					next := r.share()
					if next.dimension != t.dimension {
						continue
					}
					if at, ok := t.places[next.label]; ok {
						figures[at].Add(next.Figures)
					}
				}
			}
			if !yield(i, figures) {
				return
			}
		}
	}
}
