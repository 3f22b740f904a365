package export

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/billing/export/store"
	"github.com/headroom/headroom/internal/billing/statements"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/queue"
)

const (
	// clockSlack allows for Stripe's clock being behind the one that froze a statement.
	clockSlack = 24 * time.Hour
	// stalledAfter is when a statement that still waits for its first answer may be queued again.
	stalledAfter = time.Hour
	noteTimeout  = 5 * time.Second
)

// errTakenOver ends an attempt whose statement someone else has since dealt with.
var errTakenOver = errors.New("the statement is no longer this attempt's to send")

type job struct {
	Statement int64 `json:"statement"`
}

func (job) Kind() string { return "stripe.statement" }

func (job) Lane() queue.Lane { return queue.Lane{Name: "stripe", Width: 2} }

func (s *Service) sendFrozen(ctx context.Context, tx *change.Tx, frozen []statements.Statement) error {
	ids := make([]int64, len(frozen))
	for i := range frozen {
		ids[i] = frozen[i].ID
	}
	_, err := s.send(ctx, tx, ids)
	return err
}

// send returns how many of the statements it queued.
func (s *Service) send(ctx context.Context, tx *change.Tx, ids []int64) (int64, error) {
	queued, err := store.New(tx).ExportQueue(ctx, store.ExportQueueParams{Ids: ids, Now: tx.Now, StalledBefore: tx.Now.Add(-stalledAfter)})
	if err != nil {
		return 0, fmt.Errorf("queue statements for Stripe: %w", err)
	}
	jobs := make([]queue.Args, len(queued))
	for i, id := range queued {
		jobs[i] = job{Statement: id}
	}
	return int64(len(jobs)), s.queue.Add(ctx, jobs...)
}

// attempt sends what is missing of a statement, and records how that went.
func (s *Service) attempt(ctx context.Context, j queue.Job[job]) error {
	row, err := s.queries(ctx).ExportGet(ctx, j.Args.Statement)
	if err != nil || !underWay(row) {
		return err
	}
	end := store.ExportEndAttemptParams{StatementID: row.StatementID, Customers: row.Customers, State: string(Sent)}
	if err = s.createItems(ctx, row); errors.Is(err, errTakenOver) {
		return nil
	} else if err != nil {
		end.State, end.Error = string(Retrying), err.Error()
		if _, refused := errors.AsType[*RefusedError](err); refused || j.Attempt >= queue.MaxAttempts {
			end.State, err = string(Failed), queue.GiveUp(err)
		}
	}
	// An attempt that ran out of time is recorded too.
	noting, cancel := context.WithTimeout(context.WithoutCancel(ctx), noteTimeout)
	defer cancel()
	end.Now = s.store.Now()
	if noteErr := s.queries(noting).ExportEndAttempt(noting, end); noteErr != nil {
		return fmt.Errorf("record an attempt to send a statement: %w", noteErr)
	}
	return err
}

// createItems creates each item once. An earlier attempt may have created one
// without hearing of it, and longer ago than Stripe keeps idempotency keys, so it
// first looks at what is there. The keys cover a request that arrives late.
func (s *Service) createItems(ctx context.Context, row store.StatementExport) error {
	if !s.StripeOn() {
		return errors.New("a node without HEADROOM_STRIPE_KEY was to send this")
	}
	items, err := s.items(ctx, row.StatementID)
	if items = slices.DeleteFunc(items, func(item Item) bool { return item.position <= row.SentThrough }); err != nil || len(items) == 0 {
		return err
	}
	var there []string
	oldest := slices.MinFunc(items, func(a, b Item) int { return a.since.Compare(b.since) })
	for _, customer := range row.Customers {
		tags, err := s.stripe.Tags(ctx, customer, oldest.since.Add(-clockSlack))
		if err != nil {
			return err
		}
		there = append(there, tags...)
	}
	for _, item := range items {
		if err := s.createItem(ctx, row, item, slices.Contains(there, item.Tag)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) items(ctx context.Context, statementID int64) ([]Item, error) {
	queries := s.queries(ctx)
	install, err := queries.InstallID(ctx)
	if err != nil {
		return nil, err
	}
	statement, err := s.statements.Get(ctx, access.System(), statementID)
	if err != nil {
		return nil, err
	}
	adjustments, err := queries.AdjustmentListOfStatement(ctx, statementID)
	if err != nil {
		return nil, err
	}
	adjusted := make(map[int64]time.Time, len(adjustments))
	for _, a := range adjustments {
		adjusted[a.ID] = a.CreatedAt
	}
	return itemsOf(install, &statement, adjusted)
}

// createItem holds the statement's row during the request, so nobody can mark the
// statement or change its customer while a line is on its way.
func (s *Service) createItem(ctx context.Context, was store.StatementExport, item Item, there bool) error {
	return s.store.Do(ctx, access.System(), func(ctx context.Context, tx *change.Tx) error {
		if err := change.AllowPauses(ctx, tx); err != nil {
			return err
		}
		queries := store.New(tx)
		row, err := queries.ExportLock(ctx, was.StatementID)
		if err != nil {
			return err
		}
		if !underWay(row) || !slices.Equal(row.Customers, was.Customers) {
			return errTakenOver
		}
		if !there && item.position > row.SentThrough {
			if err := s.stripe.Create(ctx, row.Customers[len(row.Customers)-1], item); err != nil {
				return err
			}
		}
		return queries.ExportAdvance(ctx, store.ExportAdvanceParams{StatementID: row.StatementID, Position: item.position})
	})
}

func underWay(row store.StatementExport) bool {
	return State(row.State) == Sending || State(row.State) == Retrying
}
