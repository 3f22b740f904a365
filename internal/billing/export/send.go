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
	if err != nil || (State(row.State) != Sending && State(row.State) != Retrying) {
		return err
	}
	end := store.ExportEndAttemptParams{StatementID: row.StatementID, Customers: row.Customers, State: string(Sent)}
	if err = s.createItems(ctx, row); err != nil {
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
// first looks at what is there. The keys cover attempts that run at the same time.
func (s *Service) createItems(ctx context.Context, row store.StatementExport) error {
	if !s.StripeOn() {
		return errors.New("a node without HEADROOM_STRIPE_KEY was to send this")
	}
	queries := s.queries(ctx)
	install, err := queries.InstallID(ctx)
	if err != nil {
		return err
	}
	statement, err := s.statements.Get(ctx, access.System(), row.StatementID)
	if err != nil {
		return err
	}
	items, err := itemsOf(install, &statement)
	if items = slices.DeleteFunc(items, func(item Item) bool { return item.position <= row.SentThrough }); err != nil || len(items) == 0 {
		return err
	}
	var there []string
	for _, customer := range row.Customers {
		tags, err := s.stripe.Tags(ctx, customer, statement.FrozenAt.Add(-clockSlack))
		if err != nil {
			return err
		}
		there = append(there, tags...)
	}
	for _, item := range items {
		if !slices.Contains(there, item.Tag) {
			if err := s.stripe.Create(ctx, row.Customers[len(row.Customers)-1], item); err != nil {
				return err
			}
		}
		if err := queries.ExportAdvance(ctx, store.ExportAdvanceParams{StatementID: row.StatementID, Position: item.position}); err != nil {
			return err
		}
	}
	return nil
}
