package usage

import (
	"context"
	"fmt"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/usage/store"
)

// AccountPeriod names one period of one account, by its start in Unix seconds.
type AccountPeriod struct{ Account, Period int64 }

// Totals is all that an account did in a period.
type Totals struct {
	// Requests counts allowed calls, and Refused the others.
	Requests, Refused int64
	// Observed counts the requests that would have been refused but for observe
	// mode, and Shadowed the times that a shadow limit would have refused.
	Observed, Shadowed int64
	Classes
	RefusedByReason map[client.Reason]int64
	// GrantedByGrant and CappedByKey are units, by the id of the grant or key.
	GrantedByGrant, CappedByKey map[int64]int64
	// OverageByTariff is in the order in which the tariffs were in force.
	OverageByTariff []PricedUnits
}

// PricedUnits is overage that was used at one tariff.
type PricedUnits struct {
	Tariff
	Units int64
}

// ReadTotals returns the totals of the given periods, in one query. A period
// without usage is absent, so it reads as zero.
func ReadTotals(ctx context.Context, db change.DB, periods []AccountPeriod) (map[AccountPeriod]Totals, error) {
	var params store.CounterListByPeriodParams
	asked := make(map[AccountPeriod]bool, len(periods))
	for _, p := range periods {
		if !asked[p] {
			asked[p] = true
			params.Accounts, params.Periods = append(params.Accounts, p.Account), append(params.Periods, p.Period)
		}
	}
	rows, err := store.New(db).CounterListByPeriod(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("read usage totals: %w", err)
	}
	all := make(map[AccountPeriod]Totals, len(periods))
	for _, row := range rows {
		key := AccountPeriod{row.AccountID, row.Period}
		totals := all[key]
		totals.add(row)
		all[key] = totals
	}
	return all, nil
}

func (t *Totals) add(row store.CounterListByPeriodRow) {
	switch Kind(row.Kind) {
	case Included:
		t.Included, t.Requests = row.Total, row.Calls
	case Overage:
		t.Overage = row.Total
	case KeyCap:
		put(&t.CappedByKey, row.Ref, row.Total)
	case Granted:
		t.Granted += row.Total
		put(&t.GrantedByGrant, row.Ref, row.Total)
	case priced:
		t.OverageByTariff = append(t.OverageByTariff, PricedUnits{Tariff{row.Ref, row.Since}, row.Total})
	case Unbilled:
		t.Unbilled = row.Total
	case refused:
		t.Refused += row.Calls
		put(&t.RefusedByReason, reasonOf(row.Ref), row.Calls)
	case observed:
		t.Observed += row.Calls
	case shadowed:
		t.Shadowed += row.Calls
	case GrantUnits, GrantTokens:
	}
}

func put[K comparable](m *map[K]int64, key K, value int64) {
	if *m == nil {
		*m = map[K]int64{}
	}
	(*m)[key] = value
}
