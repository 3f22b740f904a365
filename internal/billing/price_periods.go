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
	sheets := make([]sheet, len(periods))
	for i, p := range periods {
		sheets[i] = newSheet(p.Account, p.Period)
	}
	if err := s.fill(ctx, sheets); err != nil {
		return nil, err
	}
	priced := make([]Priced, len(sheets))
	for i := range sheets {
		sh := &sheets[i]
		_, end := sh.open()
		priced[i] = Priced{Basis: sh.Basis, Totals: sh.totals, Charges: sh.charges, Plan: sh.planAt(end.Add(-time.Nanosecond))}
	}
	return priced, nil
}
