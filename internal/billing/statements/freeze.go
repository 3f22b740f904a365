package statements

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/billing/statements/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/pace"
)

const (
	pollEvery = 2 * time.Second
	// freezeBatch is the most accounts in one transaction.
	freezeBatch = 1000
	// retryAfter is how long an account that failed is left alone.
	retryAfter = 5 * time.Minute
	// stepTimeout ends a round whose connection has gone silent. Its batches stand.
	stepTimeout = 10 * time.Minute
	// maxClockLead is less than a period's wait, so none is frozen before it has ended by both clocks.
	maxClockLead = time.Hour
)

// CatchUp writes to the ledger all usage that waits elsewhere, and fails if it
// can't know that it has.
type CatchUp func(context.Context) error

// CheckClockAgainst holds all freezing up while the store's clock is over an hour
// ahead of another, since a jump would freeze future periods for ever. Call it before Run.
func (s *Service) CheckClockAgainst(own func() time.Time) { s.ownClock = own }

// Run calls Freeze until ctx ends. It logs the first of a run of failures.
// Every node may run it.
func (s *Service) Run(ctx context.Context, logger *slog.Logger, catchUp CatchUp) {
	pace.Repeat(ctx, logger, pollEvery, stepTimeout, "Statements are held up, and will be tried again.", func(ctx context.Context) error {
		return s.Freeze(ctx, catchUp)
	})
}

// Freeze makes an adjustment of all late usage, and a statement of every period
// whose wait is over, however many each account is behind. If there is any such
// work it calls catchUp first, and does none unless that succeeds. An account
// that fails is reported and put off, and holds up no other.
func (s *Service) Freeze(ctx context.Context, catchUp CatchUp) error {
	r := &round{Service: s, now: s.store.Now(), catchUp: catchUp}
	queries := store.New(s.store.DB(ctx))
	for after := int64(0); ; {
		most := pace.Batch(ctx, freezeBatch)
		ids, err := queries.HintListAccounts(ctx, store.HintListAccountsParams{After: after, Most: int64(most)})
		if err != nil {
			return fmt.Errorf("look for late usage: %w", err)
		}
		if _, err := r.work(ctx, ids); err != nil {
			return err
		}
		if len(ids) < most {
			break
		}
		after = ids[len(ids)-1]
	}
	for {
		ids, err := queries.ScheduleListDue(ctx, store.ScheduleListDueParams{Now: r.now, Most: int64(pace.Batch(ctx, freezeBatch))})
		if err != nil {
			return fmt.Errorf("look for periods to freeze: %w", err)
		}
		// Accounts that someone else has in hand are theirs, or the next round's.
		if progressed, err := r.work(ctx, ids); err != nil || !progressed {
			return errors.Join(err, r.failure())
		}
	}
}

// round is one call of Freeze.
type round struct {
	*Service
	// now is from before catching up, so the ledger has all that was used by then.
	now time.Time
	// catchUp is nil once it has succeeded.
	catchUp CatchUp

	failed     int
	firstCause error
}

// work deals with accounts in one transaction. If that fails, it halves them
// until it finds those at fault. It reports whether any account has moved on.
func (r *round) work(ctx context.Context, ids []int64) (progressed bool, err error) {
	if len(ids) == 0 {
		return false, nil
	}
	if r.ownClock != nil {
		if lead := r.now.Sub(r.ownClock()); lead > maxClockLead {
			return false, fmt.Errorf("the clock of Redis is %s ahead of this node's: set the wrong one right", lead.Round(time.Minute))
		}
	}
	if r.catchUp != nil {
		if err := r.catchUp(ctx); err != nil {
			return false, fmt.Errorf("bring the ledger up to date before freezing: %w", err)
		}
		r.catchUp = nil
	}
	err = pace.Step(ctx, func() error {
		return r.store.Do(ctx, access.System(), func(ctx context.Context, tx *change.Tx) error {
			b, err := r.openBatch(ctx, tx, ids)
			if progressed = len(b.books) > 0; err != nil || !progressed {
				return err
			}
			return b.close(ctx)
		})
	})
	switch {
	case err == nil || ctx.Err() != nil:
		return progressed, err
	case len(ids) == 1:
		return true, r.putOff(ctx, ids[0], err)
	}
	first, err := r.work(ctx, ids[:len(ids)/2])
	if err != nil {
		return false, err
	}
	second, err := r.work(ctx, ids[len(ids)/2:])
	return first || second, err
}

func (r *round) putOff(ctx context.Context, accountID int64, cause error) error {
	params := store.ScheduleFailParams{AccountID: accountID, Now: r.now, RetryAt: r.now.Add(retryAfter)}
	if err := store.New(r.store.DB(ctx)).ScheduleFail(ctx, params); err != nil {
		return fmt.Errorf("freeze statements: %w", errors.Join(cause, err))
	}
	if r.failed++; r.failed == 1 {
		r.firstCause = fmt.Errorf("account %d: %w", accountID, cause)
	}
	return nil
}

func (r *round) failure() error {
	if r.failed == 0 {
		return nil
	}
	return fmt.Errorf("the statements of %d accounts could not be frozen; the first was %w", r.failed, r.firstCause)
}
