package usage

import (
	"context"
	"maps"
	"slices"
)

// class draws unclassed units from their allowances, whose rows are locked by now.
func (p *posting) class(ctx context.Context) error {
	if len(p.unclassed) == 0 {
		return nil
	}
	used := map[Counter]int64{}
	for _, e := range p.unclassed {
		for _, allowance := range e.Allowances {
			used[allowance.Counter] = 0
		}
		used[e.counter(Unbilled, 0)] = 0
	}
	rows, err := readRows(ctx, p.queries, slices.Collect(maps.Keys(used)))
	if err != nil {
		return err
	}
	for _, row := range rows {
		used[row.Counter] = row.Total
	}
	for _, e := range p.unclassed {
		classed := Entry{Origin: e.Origin, Tariff: e.Tariff}
		classed.Draws, classed.Unbilled = e.Class(func(c Counter) int64 { return used[c] })
		used[e.counter(Unbilled, 0)] += classed.Unbilled
		for _, draw := range classed.Draws {
			used[draw.Counter] += draw.Units
		}
		p.add(&classed)
	}
	_, err = p.writeCounters(ctx)
	return err
}

// Class draws the entry's unclassed units from its allowances in order, and
// returns the draws and the units that fit nowhere.
func (e *Entry) Class(used func(Counter) int64) (draws []Draw, rest int64) {
	if rest = e.Unclassed; rest < 0 {
		return e.unclass(used)
	}
	for _, allowance := range e.Allowances {
		if take := min(rest, allowance.Size-used(allowance.Counter)); take > 0 {
			draws = append(draws, Draw{Counter: allowance.Counter, Units: take})
			rest -= take
		}
	}
	return draws, rest
}

// unclass gives units back, starting from where the next unit would be drawn.
// The first allowance takes what the others cannot, even below zero: the usage
// that is being corrected may still be on its way from another node.
func (e *Entry) unclass(used func(Counter) int64) (draws []Draw, fromUnbilled int64) {
	rest := -e.Unclassed
	next := slices.IndexFunc(e.Allowances, func(a Allowance) bool { return used(a.Counter) < a.Size })
	if next < 0 {
		next, fromUnbilled = len(e.Allowances)-1, -min(rest, used(e.counter(Unbilled, 0)))
		rest += fromUnbilled
	}
	for i := next; i >= 0 && rest > 0; i-- {
		give := rest
		if i > 0 {
			give = min(rest, used(e.Allowances[i].Counter))
		}
		draws = append(draws, Draw{Counter: e.Allowances[i].Counter, Units: -give})
		rest -= give
	}
	return draws, fromUnbilled
}
