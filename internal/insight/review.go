package insight

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/insight/store"
	"github.com/headroom/headroom/internal/pace"
	"github.com/headroom/headroom/internal/usage/series"
)

const (
	reviewEvery = 5 * time.Second
	// reviewBatch is how many accounts one transaction reviews.
	reviewBatch = 250
	// pressingPerRound is how many reviews are made before looking for more urgent ones.
	pressingPerRound = 2000
	// routinePerRound is the most that one Review takes of the accounts that have only
	// made more calls, which bounds the job's cost however many are busy.
	routinePerRound = 200
)

// errOthersAtWork ends a round of reviews that another node is making.
var errOthersAtWork = errors.New("another node is reviewing accounts")

// Review brings Today up to date. Of several nodes that call it at once, one
// does the work and the others return.
func (s *Service) Review(ctx context.Context) error {
	s.reviewing.Lock()
	defer s.reviewing.Unlock()
	for {
		if left, err := s.reviewRound(ctx, pressingPerRound); err != nil || left != pressingLeft {
			return err
		}
	}
}

// progress is how a round of reviews ended.
type progress int

const (
	caughtUp progress = iota
	pressingLeft
	othersAtWork
)

// helpReview makes a few reviews for a reader, if this node has not caught up lately.
func (s *Service) helpReview(ctx context.Context, now time.Time) (behind bool, err error) {
	if now.Sub(time.Unix(s.reviewedAt.Load(), 0)) <= staleAfter {
		return false, nil
	}
	if !s.reviewing.TryLock() {
		return true, nil
	}
	defer s.reviewing.Unlock()
	left, err := s.reviewRound(ctx, reviewBatch)
	return left != caughtUp, err
}

// reviewRound makes up to most pressing reviews and, if none is left, some routine
// ones. The caller holds s.reviewing.
func (s *Service) reviewRound(ctx context.Context, most int) (progress, error) {
	err := s.due.refresh(ctx, s.store.DB(ctx), s.store.Now())
	if err == nil {
		err = s.reviewFirst(ctx, &s.due.pressing, most)
	}
	if err == nil && !s.due.behind() {
		err = s.reviewFirst(ctx, &s.due.routine, routinePerRound)
	}
	switch {
	case errors.Is(err, errOthersAtWork):
		return othersAtWork, nil
	case err != nil:
		return othersAtWork, fmt.Errorf("review accounts: %w", err)
	case s.due.behind():
		return pressingLeft, nil
	}
	s.reviewedAt.Store(s.store.Now().Unix())
	return caughtUp, nil
}

// reviewFirst reviews up to most accounts, and takes them off the list.
func (s *Service) reviewFirst(ctx context.Context, list *[]int64, most int) error {
	for most > 0 && len(*list) > 0 {
		ids := (*list)[:min(len(*list), most, pace.Batch(ctx, reviewBatch))]
		err := pace.Step(ctx, func() error {
			return s.store.Do(ctx, access.System(), func(ctx context.Context, tx *change.Tx) error { return s.review(ctx, tx, ids) })
		})
		if err != nil {
			return err
		}
		*list, most = (*list)[len(ids):], most-len(ids)
	}
	return nil
}

// review records what was seen before it looked, so a change meanwhile calls for another.
func (s *Service) review(ctx context.Context, tx *change.Tx, ids []int64) error {
	queries := store.New(tx)
	if locked, err := queries.ReviewLock(ctx); err != nil || !locked {
		return cmp.Or(err, errOthersAtWork)
	}
	version, err := change.Version(ctx, tx)
	if err != nil {
		return err
	}
	due, err := queries.ReviewListStale(ctx, store.ReviewListStaleParams{Accounts: ids, PolicyVersion: version, Now: tx.Now})
	if err != nil || len(due) == 0 {
		return err
	}
	reviews := store.ReviewSaveParams{Now: tx.Now, PolicyVersion: version}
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
		for _, c := range found[id].Concerns {
			concerns.Accounts, concerns.Ranks = append(concerns.Accounts, id), append(concerns.Ranks, c.rank)
			concerns.Kinds = append(concerns.Kinds, string(c.Kind))
		}
	}
	if err := queries.ConcernDelete(ctx, reviews.Accounts); err != nil {
		return err
	}
	if err := queries.ConcernInsert(ctx, concerns); err != nil {
		return err
	}
	return queries.ReviewSave(ctx, reviews)
}

// nextReview returns when the clock alone may have changed what was found.
func (f Assessment) nextReview(now time.Time) time.Time {
	switch {
	case f.Outlook == nil || !slices.ContainsFunc(f.history, func(d series.Day) bool { return d.Units != 0 || d.Refused != 0 }):
		return now.AddDate(0, 1, 0)
	case slices.ContainsFunc(f.Concerns, func(c Concern) bool { return c.Kind == Throttled }):
		return now.Add(time.Minute)
	default:
		times := []time.Time{now.Add(time.Hour), f.PeriodEnd, f.Account.StintAt(now).Until}
		return slices.MinFunc(slices.DeleteFunc(times, func(t time.Time) bool { return !t.After(now) }), time.Time.Compare)
	}
}
