package forecast

import (
	"cmp"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/usage"
)

// purse is what an account has to spend, as a forecast uses it up.
type purse struct {
	terms []Terms
	// pots is in spending order. The plan's is the one with no Extra.
	pots                       []pot
	included, granted, overage float64
}

type pot struct {
	*Extra
	until time.Time
	left  float64
}

func newPurse(in *Input) *purse {
	p := &purse{
		terms: in.Terms, pots: []pot{{until: in.End}},
		included: float64(in.Used.Included), granted: float64(in.Used.Granted), overage: float64(in.Used.Overage),
	}
	for i := range in.Extras {
		extra := &in.Extras[i]
		p.pots = append(p.pots, pot{Extra: extra, until: cmp.Or(extra.Until, in.End.Add(time.Second)), left: float64(extra.Units)})
	}
	// What ends first is spent first. The plan wins a tie, then the older grant.
	slices.SortStableFunc(p.pots, func(a, b pot) int { return a.until.Compare(b.until) })
	return p
}

func (p *pot) liveAt(t time.Time) bool {
	return p.Extra != nil && !t.Before(p.From) && t.Before(p.until)
}

func (p *purse) termsAt(t time.Time) Terms {
	i := len(p.terms) - 1
	for i > 0 && p.terms[i].From.After(t) {
		i--
	}
	return p.terms[i]
}

// spend returns how many of the units an allowance covered, and how many were overage.
func (p *purse) spend(at time.Time, units float64) (covered, billed float64) {
	terms := p.termsAt(at)
	for i := range p.pots {
		var taken float64
		if pot := &p.pots[i]; pot.Extra == nil {
			taken = min(units-covered, max(0, float64(terms.Quota)-p.included))
			p.included += taken
		} else if pot.liveAt(at) {
			taken = min(units-covered, pot.left)
			pot.left, p.granted = pot.left-taken, p.granted+taken
		}
		covered += taken
	}
	billed = min(units-covered, max(0, float64(terms.Ceiling)-p.overage))
	p.overage += billed
	return covered, billed
}

func (p *purse) allowance(at time.Time) *int64 {
	quota := p.termsAt(at).Quota
	if quota == usage.Unlimited {
		return nil
	}
	extra := p.granted
	for i := range p.pots {
		if p.pots[i].liveAt(at) {
			extra += p.pots[i].left
		}
	}
	return new(quota + whole(extra))
}
