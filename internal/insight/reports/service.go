// Package reports answers finance's and management's questions across all
// accounts. Every amount comes from billing.Price, and amounts are summed only
// within a currency.
//
// A report is a few groups, such as plans or months, and the rows behind them.
// One over few accounts is worked out as it is asked for. A larger one is
// worked out in the background and kept in Postgres, which pages its rows.
package reports

import (
	"context"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/insight/reports/store"
	"github.com/headroom/headroom/internal/sheet/table"
	"github.com/headroom/headroom/internal/usage/series"
)

const (
	// MaxRows is the most rows of a report, all of which are in memory while it is worked out.
	MaxRows = table.MaxWorkbookRows
	// accountBatch is how many accounts are read and priced at a time.
	accountBatch = 500
)

var errTooManyRows = fault.New(fault.TooLarge, "A report holds at most %s rows. Choose fewer months or accounts.", humanize.Comma(MaxRows))

// Service is what reports are read through.
type Service struct {
	store   *change.Store
	series  *series.Service
	billing *billing.Service
	// building has room for the one large report that a node works out at a time.
	building chan struct{}
	maxRows  int
}

// New returns a Service.
func New(store *change.Store, series *series.Service, billing *billing.Service) *Service {
	return &Service{store: store, series: series, billing: billing, building: make(chan struct{}, 1), maxRows: MaxRows}
}

func (s *Service) queries(ctx context.Context) *store.Queries { return store.New(s.store.DB(ctx)) }

// isLarge reports whether a selection has more than MaxAtOnce accounts.
func (s *Service) isLarge(ctx context.Context, sel *selection) (bool, error) {
	ids, err := accounts.Select(ctx, s.store.DB(ctx), accounts.Selection{Search: sel.Search, Archived: true, Most: MaxAtOnce + 1})
	return len(ids) > MaxAtOnce, err
}

// inTurn runs build once this node is working out no other large report.
func (s *Service) inTurn(ctx context.Context, build func() error) error {
	select {
	case s.building <- struct{}{}:
		defer func() { <-s.building }()
		return build()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Subject is the account that a row is about.
type Subject struct {
	Account     string `json:"account" doc:"The account's slug."`
	AccountName string `json:"account_name"`
}

func subjectOf(a *accounts.Account) Subject { return Subject{Account: a.Slug, AccountName: a.Name} }

// batch is some of a report's accounts.
type batch struct {
	// ids is in the order of slugs.
	ids  []int64
	byID map[int64]*accounts.Account
}

// eachBatch calls each for the accounts that a selection keeps, archived ones
// too. It stops once each has made too many rows.
func eachBatch[R any](ctx context.Context, s *Service, sel *selection, rows *[]R, each func(batch) error) error {
	db := s.store.DB(ctx)
	for after := ""; ; {
		ids, err := accounts.Select(ctx, db, accounts.Selection{Search: sel.Search, Archived: true, After: after, Most: accountBatch})
		if err != nil || len(ids) == 0 {
			return err
		}
		list, err := accounts.Load(ctx, db, ids)
		if err != nil {
			return err
		}
		after = list[len(list)-1].Slug
		list = slices.DeleteFunc(list, func(a accounts.Account) bool { return sel.planID != 0 && a.StintAt(sel.now).PlanID != sel.planID })
		b := batch{byID: make(map[int64]*accounts.Account, len(list))}
		for i := range list {
			b.ids, b.byID[list[i].ID] = append(b.ids, list[i].ID), &list[i]
		}
		switch err := each(b); {
		case len(*rows) > s.maxRows:
			return errTooManyRows
		case err != nil || len(ids) < accountBatch:
			return err
		}
	}
}

// group sums rows into one group for each key, in the order in which the keys first come.
func group[G, R any, K comparable](rows []R, key func(*R) K, add func(*G, *R)) []G {
	groups, places := []G{}, map[K]int{}
	for i := range rows {
		row := &rows[i]
		place, known := places[key(row)]
		if !known {
			place, groups = len(groups), append(groups, *new(G))
			places[key(row)] = place
		}
		add(&groups[place], row)
	}
	return groups
}
