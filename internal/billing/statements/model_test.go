package statements_test

import (
	"math"
	"math/big"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage"
)

// The model bills one account by the rules as they are written. It shares no
// calendar, classing, pricing or rounding with the product, and reads no ledger.
type model struct {
	id      int64
	slug    string
	digits  int
	offers  []*offer
	start   time.Time
	end     time.Time
	anchor  time.Time
	zone    *time.Location
	stints  []stint
	gifts   []*gift
	periods []*month

	// waiting is what is adjusted and on no statement yet; nil if nothing is.
	waiting *big.Rat
	want    []bill
	used    int64
}

type offer struct {
	slug   string
	quota  *plans.Quota
	prices []plans.DatedPrice
}

type stint struct {
	*offer
	since time.Time
}

type gift struct {
	id, size, used int64
	from, to       time.Time
	revoked        *time.Time
	price          string
}

type month struct {
	start, end time.Time
	// whole is the length of the month that it is prorated against.
	whole   time.Duration
	units   usage.Classes
	overage map[time.Time]int64

	frozen        bool
	statedUnits   usage.Classes
	statedOverage *big.Rat
}

// bill is a statement. One of adjustments has no start.
type bill struct {
	Start, End                                time.Time
	Units                                     usage.Classes
	Base, Grants, Overage, Adjustments, Total string
}

var never = time.Date(3000, 1, 1, 0, 0, 0, 0, time.UTC)

func rat(decimal string) *big.Rat {
	r, _ := new(big.Rat).SetString("0" + decimal)
	return r
}

func add(a, b *big.Rat) *big.Rat { return new(big.Rat).Add(a, b) }

// line is a price times a quantity, rounded half up.
func (m *model) line(price string, quantity *big.Rat) *big.Rat {
	minor := int64(math.Pow10(m.digits))
	x := add(new(big.Rat).Mul(new(big.Rat).Mul(rat(price), quantity), big.NewRat(minor, 1)), big.NewRat(1, 2))
	return new(big.Rat).SetFrac(new(big.Int).Div(x.Num(), x.Denom()), big.NewInt(minor))
}

func (m *model) boundary(n int) time.Time {
	a := m.anchor.In(m.zone)
	first := time.Date(a.Year(), a.Month()+time.Month(n), 1, 0, 0, 0, 0, time.UTC)
	return time.Date(first.Year(), first.Month(), min(a.Day(), first.AddDate(0, 1, -1).Day()), a.Hour(), a.Minute(), 0, 0, m.zone).UTC()
}

// periodAt adds periods by the present anchor and zone until one holds t.
func (m *model) periodAt(t time.Time) *month {
	for len(m.periods) == 0 || !t.Before(m.periods[len(m.periods)-1].end) {
		p, notBefore := &month{overage: map[time.Time]int64{}}, m.start.Add(time.Second)
		if len(m.periods) > 0 {
			p.start = m.periods[len(m.periods)-1].end
			notBefore = p.start.Add(15 * day)
		}
		n := -30
		for m.boundary(n).Before(notBefore) {
			n++
		}
		if p.end, p.whole = m.boundary(n), m.boundary(n).Sub(m.boundary(n-1)); len(m.periods) == 0 {
			p.start = m.boundary(n - 1)
		}
		m.periods = append(m.periods, p)
	}
	return m.periods[len(m.periods)-1]
}

// call returns what happens when a call of now reaches the ledger.
func (m *model) call(now time.Time, units int64) (arrive func()) {
	p, on := m.periodAt(now), m.stints[0]
	for _, s := range m.stints {
		if !s.since.After(now) {
			on = s
		}
	}
	quota, ceiling := int64(math.MaxInt64), int64(0)
	if q := on.quota; q != nil {
		quota = q.Units * int64(p.end.Sub(p.start).Seconds()) / int64(p.whole.Seconds())
		if q.Overage == plans.Bill {
			ceiling = math.MaxInt64
		}
		if q.OverageCeiling != nil {
			ceiling = *q.OverageCeiling
		}
	}
	// The plan's allowance is the nil among the grants.
	order := []*gift{nil}
	for _, g := range m.gifts {
		if !g.from.After(now) && g.to.After(now) && g.revoked == nil {
			order = append(order, g)
		}
	}
	ends := func(g *gift) time.Time {
		if g == nil {
			return p.end
		}
		return g.to
	}
	slices.SortStableFunc(order, func(a, b *gift) int { return ends(a).Compare(ends(b)) })
	m.used += units
	return func() {
		take := func(used *int64, size int64) int64 {
			n := max(0, min(units, size-*used))
			*used, units = *used+n, units-n
			return n
		}
		for _, g := range order {
			if g == nil {
				take(&p.units.Included, quota)
			} else {
				p.units.Granted += take(&g.used, g.size)
			}
		}
		p.overage[on.since] += take(&p.units.Overage, ceiling)
		p.units.Unbilled += units
	}
}

func (s stint) priceIn(p *month) plans.Price {
	price := s.prices[0]
	for _, newer := range s.prices {
		if !newer.SetAt.After(p.start) || !newer.SetAt.After(s.since) {
			price = newer
		}
	}
	return price.Price
}

func (m *model) charges(p *month) (base, gifts, overage *big.Rat) {
	base, gifts, overage = rat(""), rat(""), rat("")
	var count int64
	for i, s := range m.stints {
		until, price := never, s.priceIn(p)
		if i+1 < len(m.stints) {
			until = m.stints[i+1].since
		}
		from, to := slices.MaxFunc([]time.Time{p.start, s.since, m.start}, time.Time.Compare), slices.MinFunc([]time.Time{p.end, until, m.end}, time.Time.Compare)
		if from.Before(to) {
			base = add(base, m.line(price.Base, big.NewRat(int64(to.Sub(from)), int64(p.whole))))
		}
		left := p.overage[s.since]
		for _, tier := range append(slices.Clone(price.OverageTiers), plans.Tier{PerUnit: price.OveragePerUnit}) {
			units := left
			if tier.UpTo != nil {
				units = max(0, min(left, *tier.UpTo-count))
			}
			overage, left, count = add(overage, m.line(tier.PerUnit, big.NewRat(units, 1))), left-units, count+units
		}
	}
	for _, g := range m.gifts {
		from := slices.MaxFunc([]time.Time{g.from, m.start}, time.Time.Compare)
		if !from.Before(p.start) && from.Before(p.end) && from.Before(m.end) && g.to.After(from) && (g.revoked == nil || !g.revoked.Before(from)) {
			gifts = add(gifts, m.line(g.price, big.NewRat(1, 1)))
		}
	}
	return base, gifts, overage
}

func (m *model) adjust(amount *big.Rat) {
	if m.waiting == nil {
		m.waiting = rat("")
	}
	m.waiting = add(m.waiting, amount)
}

func (m *model) state(b bill, base, gifts, overage *big.Rat) {
	m.adjust(rat(""))
	b.Base, b.Grants, b.Overage = base.FloatString(m.digits), gifts.FloatString(m.digits), overage.FloatString(m.digits)
	b.Adjustments, b.Total = m.waiting.FloatString(m.digits), add(add(base, gifts), add(overage, m.waiting)).FloatString(m.digits)
	m.want, m.waiting = append(m.want, b), nil
}

func (m *model) freeze(now time.Time) {
	m.periodAt(now)
	finished := true
	for _, p := range m.periods {
		base, gifts, overage := m.charges(p)
		switch {
		case p.frozen && p.units != p.statedUnits:
			m.adjust(new(big.Rat).Sub(overage, p.statedOverage))
		case p.frozen || !p.start.Before(m.end):
		case now.Before(p.end.Add(2 * time.Hour)):
			finished = false
		default:
			m.state(bill{Start: p.start, End: p.end, Units: p.units}, base, gifts, overage)
			p.frozen = true
		}
		p.statedUnits, p.statedOverage = p.units, overage
	}
	if finished && m.waiting != nil {
		m.state(bill{}, rat(""), rat(""), rat(""))
	}
}
