package plans

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bojanz/currency"

	"github.com/headroom/headroom/internal/fault"
)

// MaxTiers is the most overage tiers in a price.
const MaxTiers = 20

// Price is what a plan costs. Amounts are decimal strings, kept as they were
// given. With neither OveragePerUnit nor OverageTiers, overage costs nothing.
// The zero Price is free, and has no currency.
type Price struct {
	Currency       string `json:"currency" doc:"An ISO 4217 code, such as USD."`
	Base           string `json:"base,omitempty" doc:"For each period. The default is 0."`
	OveragePerUnit string `json:"overage_per_unit,omitempty"`
	OverageTiers   []Tier `json:"overage_tiers,omitempty" doc:"In place of overage_per_unit: graduated over the period's overage."`
}

// Tier prices the overage units of a period that come after the tier before it.
type Tier struct {
	UpTo    *int64 `json:"up_to" required:"false" doc:"The tier's last unit; null in the last tier."`
	PerUnit string `json:"per_unit"`
}

// DatedPrice is a price and when it was set.
type DatedPrice struct {
	ID    int64     `json:"id,string"`
	SetAt time.Time `json:"set_at"`
	Price
}

// Free reports whether this is the price of a plan that has none.
func (p Price) Free() bool { return p.Currency == "" }

// equivalent reports whether two valid prices differ at most in spelling.
func (p Price) equivalent(other Price) bool {
	same := func(a, b string) bool {
		x, errX := currency.NewAmount(a, p.Currency)
		y, errY := currency.NewAmount(b, p.Currency)
		return a == b || errX == nil && errY == nil && x.Equal(y)
	}
	return p.Currency == other.Currency && same(p.Base, other.Base) && same(p.OveragePerUnit, other.OveragePerUnit) &&
		slices.EqualFunc(p.OverageTiers, other.OverageTiers, func(a, b Tier) bool {
			return (a.UpTo == nil) == (b.UpTo == nil) && (a.UpTo == nil || *a.UpTo == *b.UpTo) && same(a.PerUnit, b.PerUnit)
		})
}

// checked returns the price as it is stored, and reports its problems.
func (p Price) checked(problems *fault.Fields) Price {
	p.Currency = strings.ToUpper(strings.TrimSpace(p.Currency))
	if p.Currency == "" || !currency.IsValid(p.Currency) {
		problems.Add("price.currency", "must be an ISO 4217 code, such as USD or EUR")
	}
	if strings.TrimSpace(p.Base) == "" {
		p.Base = "0"
	}
	p.Base = problems.Amount("price.base", p.Base)
	if p.OveragePerUnit = strings.TrimSpace(p.OveragePerUnit); p.OveragePerUnit != "" {
		problems.Amount("price.overage_per_unit", p.OveragePerUnit)
		if len(p.OverageTiers) > 0 {
			problems.Add("price.overage_tiers", "can't be given together with overage_per_unit")
		}
	}
	p.OverageTiers = checkedTiers(problems, p.OverageTiers)
	return p
}

func checkedTiers(problems *fault.Fields, given []Tier) []Tier {
	if len(given) > MaxTiers {
		problems.Add("price.overage_tiers", "must hold at most %d tiers", MaxTiers)
		return nil
	}
	var tiers []Tier
	var below int64
	for i, tier := range given {
		field := fmt.Sprintf("price.overage_tiers[%d].", i)
		last := i == len(given)-1
		switch {
		case last && tier.UpTo != nil:
			problems.Add(field+"up_to", "must be null in the last tier, so that every unit has a price")
		case last:
		case tier.UpTo == nil:
			problems.Add(field+"up_to", "is required in all but the last tier")
		case *tier.UpTo <= below:
			problems.Add(field+"up_to", "must be more than %d", below)
		default:
			problems.Units(field+"up_to", *tier.UpTo)
			below = *tier.UpTo
		}
		tier.PerUnit = problems.Amount(field+"per_unit", tier.PerUnit)
		tiers = append(tiers, tier)
	}
	return tiers
}
