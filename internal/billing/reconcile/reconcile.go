// Package reconcile holds Headroom's copies of each number against each other:
// Redis's counters against the ledger, the ledger's totals against their
// breakdowns, and statements with their adjustments against the ledger.
//
// It changes nothing that it checks. Each account is read in one snapshot of
// Postgres, so usage in flight cannot show there. Redis and the ledger share no
// snapshot, so a counter that differs is watched for longer than a flush takes.
package reconcile

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/billing/reconcile/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/pace"
	"github.com/headroom/headroom/internal/usage/series"
)

const (
	// MaxListed is how many differences of each check are listed. All are counted.
	MaxListed    = 500
	accountBatch = 500
	// defaultPatience outlasts the 10 s in which totals reach the ledger.
	defaultPatience = 15 * time.Second
)

// Service reconciles. Staff may read results, and starting a run needs access.Bill.
type Service struct {
	store    *change.Store
	enforcer *enforce.Enforcer
	series   *series.Service
	billing  *billing.Service
	// patience is how long a counter is watched before it is called different.
	patience time.Duration
	// scheduleFrom is when this node, by its own clock, begins to ask for daily runs.
	scheduleFrom time.Time
}

// New returns a Service.
func New(store *change.Store, enforcer *enforce.Enforcer, series *series.Service, billing *billing.Service) *Service {
	return &Service{store: store, enforcer: enforcer, series: series, billing: billing, patience: defaultPatience, scheduleFrom: time.Now().Add(quietStart)}
}

func (s *Service) queries(ctx context.Context) *store.Queries { return store.New(s.store.DB(ctx)) }

// reconcile runs every check. One that fails says so, and does not stop the others.
func (s *Service) reconcile(ctx context.Context) (r Result) {
	for i, run := range []func(context.Context, *Check) error{s.checkCounters, s.checkBreakdowns, s.checkStatements} {
		check := r.Checks()[i].Check
		check.Differences = []Difference{}
		if err := run(ctx, check); err != nil {
			check.Failure = err.Error()
		}
		if err := s.nameAccounts(ctx, check.Differences); err != nil {
			check.Failure = err.Error()
		}
	}
	return r
}

// eachSnapshot is eachBatch with a snapshot for each batch. One over all accounts
// would keep Postgres from pruning the rows that every flush updates. Inside a
// transaction, it reads what that sees.
func (s *Service) eachSnapshot(ctx context.Context, each func(ctx context.Context, ids []int64) error) error {
	_, inTransaction := s.store.DB(ctx).(pgx.Tx)
	return s.eachBatch(ctx, func(ids []int64) error {
		if inTransaction {
			return each(ctx, ids)
		}
		return s.store.Do(ctx, access.System(), func(ctx context.Context, tx *change.Tx) error {
			if _, err := tx.Exec(ctx, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"); err != nil {
				return fmt.Errorf("take a snapshot: %w", err)
			}
			if err := change.AllowPauses(ctx, tx); err != nil {
				return err
			}
			return each(ctx, ids)
		})
	})
}

// eachBatch calls each for all accounts, archived ones too.
func (s *Service) eachBatch(ctx context.Context, each func(ids []int64) error) error {
	for after := int64(0); ; {
		ids, err := s.queries(ctx).AccountListAfter(ctx, store.AccountListAfterParams{After: after, Most: accountBatch})
		if err != nil || len(ids) == 0 {
			return err
		}
		if err := pace.Step(ctx, func() error { return each(ids) }); err != nil {
			return err
		}
		if err := s.renewClaim(ctx); err != nil {
			return err
		}
		after = ids[len(ids)-1]
	}
}

func (s *Service) nameAccounts(ctx context.Context, differences []Difference) error {
	ids := make([]int64, len(differences))
	for i, d := range differences {
		ids[i] = d.AccountID
	}
	byID, err := s.loadAccounts(ctx, ids)
	for i, d := range differences {
		if account := byID[d.AccountID]; account != nil {
			differences[i].Account = account.Slug
		}
	}
	return err
}

func (s *Service) loadAccounts(ctx context.Context, ids []int64) (map[int64]*accounts.Account, error) {
	list, err := accounts.Load(ctx, s.store.DB(ctx), ids)
	byID := make(map[int64]*accounts.Account, len(list))
	for i := range list {
		byID[list[i].ID] = &list[i]
	}
	return byID, err
}
