package usage

import (
	"context"
	"errors"
	"slices"
	"time"
)

// Terms returns the allowances that an entry was weighed against at a time, in
// spending order, or none if they are not known.
type Terms func(e *Entry, at int64) []Allowance

// ErrOverdrawn says that batches take a counter past its allowance, unless
// another lane holds a refund that made room for them.
var ErrOverdrawn = errors.New("usage: a counter would pass its allowance")

// clockError is more than a node's idea of Redis's time can be off by.
const clockError = 5 * time.Second

// rise is how a posting changed a counter.
type rise struct{ by, to int64 }

// takeBackOverdrafts unclasses the units of this posting that took a counter past
// its allowance, which Redis permits while its base is out of date. They are then
// classed like usage that Redis never saw: the next allowance, or else unbilled.
// What was in the ledger before stays, so a lowered quota changes no past class.
func (p *posting) takeBackOverdrafts(ctx context.Context, stale map[Counter]rise, batches []Batch) error {
	for _, batch := range slices.Backward(batches) {
		if batch.At == 0 {
			continue
		}
		if err := batch.Entries(func(e *Entry) { p.takeBack(e, batch.At, stale) }); err != nil {
			return err
		}
	}
	if len(p.deltas) > 0 && !p.whole {
		return ErrOverdrawn
	}
	_, err := p.writeCounters(ctx)
	return err
}

// lockGrants has the posting's first write lock the grants that an entry's
// overdraft may go to, since their rows come before a period's.
func (p *posting) lockGrants(e *Entry, at int64) {
	for _, allowance := range p.terms(e, at) {
		if allowance.Kind == GrantUnits {
			p.row(allowance.Counter, 0)
		}
	}
}

func (p *posting) takeBack(e *Entry, at int64, stale map[Counter]rise) {
	for _, draw := range e.Draws {
		r, suspect := stale[draw.Counter]
		if !suspect || draw.Units <= 0 {
			continue
		}
		allowances, excess := p.terms(e, at), int64(0)
		if i := slices.IndexFunc(allowances, func(a Allowance) bool { return a.Counter == draw.Counter }); i >= 0 {
			excess = min(draw.Units, r.by, r.to-allowances[i].Size)
		}
		if excess <= 0 {
			continue
		}
		stale[draw.Counter] = rise{by: r.by - excess, to: r.to - excess}
		p.add(&Entry{
			Origin: e.Origin, Tariff: e.Tariff, Draws: []Draw{{Counter: draw.Counter, Units: -excess}},
			Unclassed: excess, Allowances: allowances,
		})
	}
}
