package billing

import (
	"context"
	"time"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/period"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage"
)

// AccountPeriod is one period of one account's calendar.
type AccountPeriod struct {
	Account *accounts.Account
	Period  period.Period
}

// LedgerPeriod returns the period that the ledger keeps under a start, in Unix
// seconds. Usage from a node that had an older calendar is under a start of its
// own, and is priced by itself.
func LedgerPeriod(account *accounts.Account, start int64) AccountPeriod {
	from := time.Unix(start, 0).UTC()
	p := account.Calendar.At(from)
	p.Start = from
	return AccountPeriod{Account: account, Period: p}
}

// Priced is a period as the ledger has it now, with what Price makes of it.
type Priced struct {
	Basis
	Totals  usage.Totals
	Charges Charges
	// Plan is the last that the account was on while it was open in the period.
	Plan *plans.Plan
}

// PricePeriods prices the ledger of each period, in the same order and in a
// fixed number of queries. It checks no permission.
func (s *Service) PricePeriods(ctx context.Context, periods []AccountPeriod) ([]Priced, error) {
	priced := make([]Priced, len(periods))
	for i, p := range periods {
		priced[i] = unpriced(p.Account, p.Period)
	}
	if err := s.fill(ctx, priced); err != nil {
		return nil, err
	}
	return priced, nil
}

func unpriced(account *accounts.Account, p period.Period) Priced {
	return Priced{Basis: Basis{Account: account, Period: p}}
}

func (p *Priced) key() usage.AccountPeriod {
	return usage.AccountPeriod{Account: p.Account.ID, Period: p.Period.Start.Unix()}
}

// PlanAt returns the plan in force at the period's instant that is nearest to t.
func (p *Priced) PlanAt(t time.Time) *plans.Plan {
	t = earlier(later(t, p.Period.Start), p.Period.End.Add(-time.Nanosecond))
	return p.Plans[p.Account.StintAt(t).PlanID]
}

// Worth returns what units would have cost as the period's only overage, at
// the price in force at t.
func (p *Priced) Worth(units int64, t time.Time) (Amounts, error) {
	b := p.Basis
	price := p.PlanAt(t).PriceAt(b.Account.PricedAt(t))
	b.Overage = []usage.PricedUnits{{Tariff: usage.Tariff{Price: price.ID}, Units: units}}
	charges, err := Price(b)
	if err != nil {
		return Amounts{}, err
	}
	return Sum(Amounts{Currency: charges.Currency, OverageAmount: charges.OverageAmount})
}
