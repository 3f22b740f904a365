package billing

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/period"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage"
)

// Basis is all that the price of one period depends on.
type Basis struct {
	Account *accounts.Account
	Period  period.Period
	// Currency is the account's, or empty if it has never had a price.
	Currency string
	// Plans holds, by id, at least those of the account's stints and of Overage.
	Plans map[int64]*plans.Plan
	// Overage is in the order in which it was used.
	Overage []usage.PricedUnits
	// Grants holds at least the account's grants that are live in the period.
	Grants []grants.Grant
}

// LineKind is what a line charges for.
type LineKind string

// The kinds of line.
const (
	BaseLine    LineKind = "base"
	GrantLine   LineKind = "grant"
	OverageLine LineKind = "overage"
)

// Line is one charge: the time on one plan, one grant, or the overage in one
// tier of one price.
type Line struct {
	Kind LineKind
	// PlanID is 0 for a grant, and GrantID for all else.
	PlanID, GrantID int64
	// From and To are the time on the plan, for a base price.
	From, To time.Time
	// Before is how much of the period's overage came before that of this line.
	Before int64
	// Price is for a month of the plan, for the grant, or for a unit.
	Price string
	// Quantity is the share of a month, 1, or the units.
	Quantity *big.Rat
	// Amount is Price × Quantity, rounded half up to the currency's minor unit.
	Amount string

	// currency is the price's own; a grant has none.
	currency string
}

// Charges is the price of a period. Its amounts are the sums of its lines.
type Charges struct {
	Lines []Line
	Amounts
}

// Price works out what a whole period costs, given its usage so far. It reads
// no clock and no store. What is free has no line.
func Price(b Basis) (Charges, error) {
	overage, err := b.overageLines()
	if err != nil {
		return Charges{}, err
	}
	c := Charges{Lines: append(append(b.baseLines(), b.grantLines()...), overage...)}
	for _, line := range c.Lines {
		if c.Currency = cmp.Or(c.Currency, line.currency); line.currency != "" && line.currency != c.Currency {
			return Charges{}, fmt.Errorf("the period has prices in both %s and %s", c.Currency, line.currency)
		}
	}
	c.Currency = cmp.Or(c.Currency, b.Currency)
	byKind := map[LineKind][]string{}
	for i := range c.Lines {
		line := &c.Lines[i]
		if line.Amount, err = charge(line.Price, line.Quantity, c.Currency); err != nil {
			return Charges{}, err
		}
		byKind[line.Kind] = append(byKind[line.Kind], line.Amount)
	}
	err = errors.Join(
		AddTo(c.Currency, &c.BaseAmount, byKind[BaseLine]...),
		AddTo(c.Currency, &c.GrantsAmount, byKind[GrantLine]...),
		AddTo(c.Currency, &c.OverageAmount, byKind[OverageLine]...),
		AddTo(c.Currency, &c.TotalAmount, slices.Concat(byKind[BaseLine], byKind[GrantLine], byKind[OverageLine])...),
	)
	return c, err
}

// open returns the part of the period in which the account is open. It is
// empty unless from is before to.
func (b Basis) open() (from, to time.Time) {
	from, to = later(b.Period.Start, b.Account.StartsAt), b.Period.End
	if b.Account.EndsAt != nil {
		to = earlier(to, *b.Account.EndsAt)
	}
	return from, to
}

func (b Basis) baseLines() []Line {
	var lines []Line
	_, monthSeconds := b.Period.Share()
	for from, end := b.open(); from.Before(end); {
		stint, to := b.Account.StintAt(from), end
		if !stint.Until.IsZero() {
			to = earlier(end, stint.Until)
		}
		if price := b.Plans[stint.PlanID].PriceAt(b.Account.PricedAt(from)); !price.Free() {
			lines = append(lines, Line{
				Kind: BaseLine, PlanID: stint.PlanID, From: from, To: to, Price: price.Base, currency: price.Currency,
				Quantity: big.NewRat(int64(to.Sub(from)), monthSeconds*int64(time.Second)),
			})
		}
		from = to
	}
	return lines
}

// grantLines bills a grant when it can first be used: at its start, or at the
// account's if that is later. It leaves out one that was revoked or over by
// then, or whose account was closed.
func (b Basis) grantLines() []Line {
	var lines []Line
	for _, g := range b.Grants {
		usable := later(g.StartsAt, b.Account.StartsAt)
		gone := g.RevokedAt != nil && g.RevokedAt.Before(usable) || g.EndsAt != nil && !g.EndsAt.After(usable)
		if g.Price != nil && b.Period.Contains(usable) && !gone && !b.Account.ClosedAt(usable) {
			lines = append(lines, Line{Kind: GrantLine, GrantID: g.ID, Price: *g.Price, Quantity: big.NewRat(1, 1)})
		}
	}
	return lines
}

// overageLines counts on from one price to the next, so a change of plan does
// not go back to the first tier. Units that were given back count down.
func (b Basis) overageLines() ([]Line, error) {
	var (
		lines []Line
		count int64
	)
	for _, used := range b.Overage {
		planID, price, err := b.findPrice(used.Price)
		if err != nil {
			return nil, err
		}
		tiers := price.OverageTiers
		if price.OveragePerUnit != "" {
			tiers = []plans.Tier{{PerUnit: price.OveragePerUnit}}
		}
		low := int64(math.MinInt64)
		for _, tier := range tiers {
			high := int64(math.MaxInt64)
			if tier.UpTo != nil {
				high = *tier.UpTo
			}
			before := min(max(count, low), high)
			if units := min(max(count+used.Units, low), high) - before; units != 0 {
				lines = append(lines, Line{
					Kind: OverageLine, PlanID: planID, Before: before, Price: tier.PerUnit, currency: price.Currency,
					Quantity: big.NewRat(units, 1),
				})
			}
			low = high
		}
		count += used.Units
	}
	return lines, nil
}

func (b Basis) findPrice(id int64) (planID int64, price plans.Price, err error) {
	for _, plan := range b.Plans {
		for _, dated := range plan.Prices {
			if dated.ID == id {
				return plan.ID, dated.Price, nil
			}
		}
	}
	return 0, plans.Price{}, fmt.Errorf("overage was used at price %d, which no plan has", id)
}
