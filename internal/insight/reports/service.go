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
	"sync/atomic"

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
	// MaxRows is the most rows of a report.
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
	// waiting counts those who want their turn at it.
	waiting atomic.Int64
	maxRows int
}

// New returns a Service.
func New(store *change.Store, series *series.Service, billing *billing.Service) *Service {
	return &Service{store: store, series: series, billing: billing, building: make(chan struct{}, 1), maxRows: MaxRows}
}

func (s *Service) queries(ctx context.Context) *store.Queries { return store.New(s.store.DB(ctx)) }

// isLarge reports whether a selection has more than maxAtOnce accounts.
func (s *Service) isLarge(ctx context.Context, sel *selection) (bool, error) {
	ids, err := accounts.Select(ctx, s.store.DB(ctx), accounts.Selection{Search: sel.Search, Archived: true, Most: maxAtOnce + 1})
	return len(ids) > maxAtOnce, err
}

// inTurn runs build once this node is working out no other large report.
func (s *Service) inTurn(ctx context.Context, build func() error) error {
	s.waiting.Add(1)
	select {
	case s.building <- struct{}{}:
		s.waiting.Add(-1)
		defer func() { <-s.building }()
		return build()
	case <-ctx.Done():
		s.waiting.Add(-1)
		return ctx.Err()
	}
}

// Subject is the account that a row is about.
type Subject struct {
	Account     string `json:"account" doc:"The account's slug."`
	AccountName string `json:"account_name"`
}

func subjectOf(a *accounts.Account) Subject { return Subject{Account: a.Slug, AccountName: a.Name} }
