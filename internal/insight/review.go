package insight

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/insight/store"
	"github.com/headroom/headroom/internal/usage/series"
)

// reviewBatch is how many accounts one transaction reviews. It is also the most
// that one Review takes of those that have only made more calls, which bounds
// the job's cost however many accounts are busy.
const reviewBatch = 200

// Review brings Today up to date. Of several nodes that call it at once, one
// does the work and the others return.
func (s *Service) Review(ctx context.Context) error {
	for {
		if left, err := s.reviewSome(ctx); err != nil || left != pressingLeft {
			return err
		}
	}
}

// progress is how a batch of reviews ended.
type progress int

const (
	caughtUp progress = iota
	pressingLeft
	othersAtWork
)

func (s *Service) reviewSome(ctx context.Context) (left progress, err error) {
	err = s.store.Do(ctx, access.System(), func(ctx context.Context, tx *change.Tx) error {
		queries := store.New(tx)
		locked, err := queries.ReviewLock(ctx)
		if err != nil || !locked {
			left = othersAtWork
			return err
		}
		due, err := queries.ReviewListDue(ctx, store.ReviewListDueParams{Now: tx.Now, Most: reviewBatch})
		if err != nil || len(due) == 0 {
			return err
		}
		if len(due) == reviewBatch && due[reviewBatch-1].Pressing {
			left = pressingLeft
		}
		return s.review(ctx, tx, due)
	})
	if err != nil {
		return left, fmt.Errorf("review accounts: %w", err)
	}
	if left == caughtUp {
		s.reviewedAt.Store(s.store.Now().Unix())
	}
	return left, nil
}

// review records what was seen before it looked, so a change meanwhile calls for another.
func (s *Service) review(ctx context.Context, tx *change.Tx, due []store.ReviewListDueRow) (err error) {
	reviews := store.ReviewSaveParams{Now: tx.Now}
	if reviews.PolicyVersion, err = change.Version(ctx, tx); err != nil {
		return err
	}
	for _, row := range due {
		reviews.Accounts = append(reviews.Accounts, row.AccountID)
		reviews.Rollups, reviews.RefusedMinutes = append(reviews.Rollups, row.Rollups), append(reviews.RefusedMinutes, row.RefusedMinute)
	}
	found, err := s.look(ctx, reviews.Accounts, tx.Now)
	if err != nil {
		return err
	}
	var concerns store.ConcernInsertParams
	for _, id := range reviews.Accounts {
		reviews.DueTimes = append(reviews.DueTimes, found[id].nextReview(tx.Now))
		for _, c := range found[id].concerns {
			concerns.Accounts, concerns.Ranks = append(concerns.Accounts, id), append(concerns.Ranks, c.rank)
			concerns.Kinds = append(concerns.Kinds, string(c.Kind))
		}
	}
	queries := store.New(tx)
	if err := queries.ConcernDelete(ctx, reviews.Accounts); err != nil {
		return err
	}
	if err := queries.ConcernInsert(ctx, concerns); err != nil {
		return err
	}
	return queries.ReviewSave(ctx, reviews)
}

// nextReview returns when the clock alone may have changed what was found.
func (f finding) nextReview(now time.Time) time.Time {
	switch {
	case f.Outlook == nil || !slices.ContainsFunc(f.history, func(d series.Day) bool { return d.Units != 0 || d.Refused != 0 }):
		return now.AddDate(0, 1, 0)
	case slices.ContainsFunc(f.concerns, func(c Concern) bool { return c.Kind == Throttled }):
		return now.Add(time.Minute)
	default:
		times := []time.Time{now.Add(time.Hour), f.PeriodEnd, f.Account.StintAt(now).Until}
		return slices.MinFunc(slices.DeleteFunc(times, func(t time.Time) bool { return !t.After(now) }), time.Time.Compare)
	}
}
