// Package billing prices the ledger: what each account has used in a period,
// what it has left, and what it owes. Every amount comes from Price.
package billing

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/billing/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/internal/usage/series"
)

// Service reads usage and its price.
type Service struct {
	store  *change.Store
	series *series.Service
}

// New returns a Service.
func New(store *change.Store, series *series.Service) *Service {
	return &Service{store: store, series: series}
}

// fill completes periods that have only an account and a period, in five queries.
func (s *Service) fill(ctx context.Context, priced []Priced) error {
	if len(priced) == 0 {
		return nil
	}
	var (
		accountIDs, planIDs []int64
		periods             []usage.AccountPeriod
		earliest            = priced[0].Period.Start
	)
	for i := range priced {
		one := &priced[i]
		accountIDs, periods = append(accountIDs, one.Account.ID), append(periods, one.key())
		earliest = earlier(earliest, one.Period.Start)
		for _, stint := range one.Account.Stints {
			planIDs = append(planIDs, stint.PlanID)
		}
	}
	db := s.store.DB(ctx)
	totals, err := usage.ReadTotals(ctx, db, periods)
	if err != nil {
		return err
	}
	// The account may have changed plan since it was read, and used the new one.
	var priceIDs []int64
	for _, t := range totals {
		for _, used := range t.OverageByTariff {
			priceIDs = append(priceIDs, used.Price)
		}
	}
	plansByID, err := loadPlans(ctx, db, planIDs, priceIDs)
	if err != nil {
		return err
	}
	grantsByAccount, err := loadGrants(ctx, db, accountIDs, earliest)
	if err != nil {
		return err
	}
	currencies, err := loadCurrencies(ctx, db, accountIDs)
	if err != nil {
		return err
	}
	for i := range priced {
		one := &priced[i]
		one.Totals = totals[one.key()]
		one.Plans, one.Overage = plansByID, one.Totals.OverageByTariff
		one.Grants, one.Currency = grantsByAccount[one.Account.ID], currencies[one.Account.ID]
		_, end := one.open()
		one.Plan = one.PlanAt(end.Add(-time.Nanosecond))
		if one.Charges, err = Price(one.Basis); err != nil {
			return fmt.Errorf("price account %s: %w", one.Account.Slug, err)
		}
	}
	return nil
}

func loadPlans(ctx context.Context, db change.DB, ids, priceIDs []int64) (map[int64]*plans.Plan, error) {
	priced, err := store.New(db).PlanListByPrice(ctx, priceIDs)
	if err != nil {
		return nil, fmt.Errorf("find plans of prices: %w", err)
	}
	ids = append(ids, priced...)
	slices.Sort(ids)
	loaded, err := plans.Load(ctx, db, slices.Compact(ids))
	byID := make(map[int64]*plans.Plan, len(loaded))
	for i := range loaded {
		byID[loaded[i].ID] = &loaded[i]
	}
	return byID, err
}

// loadGrants returns, by account, the grants that were not over before from.
func loadGrants(ctx context.Context, db change.DB, accountIDs []int64, from time.Time) (map[int64][]grants.Grant, error) {
	loaded, err := grants.Load(ctx, db, accountIDs, from.Add(-time.Millisecond))
	byAccount := map[int64][]grants.Grant{}
	for _, grant := range loaded {
		byAccount[grant.AccountID] = append(byAccount[grant.AccountID], grant)
	}
	return byAccount, err
}

// Currency returns an account's, or "" if it has never had a price. It checks no permission.
func (s *Service) Currency(ctx context.Context, accountID int64) (string, error) {
	currencies, err := loadCurrencies(ctx, s.store.DB(ctx), []int64{accountID})
	return currencies[accountID], err
}

func loadCurrencies(ctx context.Context, db change.DB, accountIDs []int64) (map[int64]string, error) {
	rows, err := store.New(db).AccountCurrencies(ctx, accountIDs)
	if err != nil {
		return nil, fmt.Errorf("load currencies: %w", err)
	}
	byAccount := make(map[int64]string, len(rows))
	for _, row := range rows {
		byAccount[row.AccountID] = row.Currency
	}
	return byAccount, nil
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
