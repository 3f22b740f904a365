package insight

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/insight/store"
	"github.com/headroom/headroom/internal/pace"
	"github.com/headroom/headroom/internal/postgres"
)

const (
	// searchEvery is how soon a review that only the clock calls for is found.
	searchEvery = time.Minute
	// searchBatch is how many accounts one step of a search reads.
	searchBatch = 20_000
	// mostPressing and mostRoutine bound what a search keeps. The next finds the rest.
	mostPressing = 10_000
	mostRoutine  = routinePerRound * int(searchEvery/reviewEvery)
	// routine is the urgency, in ReviewFindDue, of an account that has only made more calls.
	routine = 2
)

// worklist is the accounts that this node has found to be due for a review, the
// most urgent first. Other nodes may get to them sooner.
//
// Changed accounts come from the policy log's index. The rest take a search of
// all active accounts, which is made only after a rollup, a change of plan, or a minute.
type worklist struct {
	pressing, routine []int64
	// cut says that the last search found more pressing reviews than it kept.
	cut bool

	seen       store.ReviewNewsRow
	searchedAt time.Time
}

// refresh takes in what has happened since it last ran.
func (w *worklist) refresh(ctx context.Context, db change.DB, now time.Time) error {
	news, err := store.New(db).ReviewNews(ctx)
	if err != nil {
		return fmt.Errorf("look for news: %w", err)
	}
	search := news.NextDetail != w.seen.NextDetail || now.Sub(w.searchedAt).Abs() >= searchEvery || w.cut && len(w.pressing) == 0
	if !search && news.PolicyVersion != w.seen.PolicyVersion {
		changed, err := change.Since(ctx, db, w.seen.PolicyVersion)
		if err != nil {
			return fmt.Errorf("look for changed accounts: %w", err)
		}
		w.pressing = append(changed[change.Account], w.pressing...)
		search = len(changed[change.Plan]) > 0 || len(w.pressing) > 2*mostPressing
	}
	if search {
		if err := w.search(ctx, db, now); err != nil {
			return fmt.Errorf("search for accounts to review: %w", err)
		}
	}
	w.seen = news
	return nil
}

func (w *worklist) search(ctx context.Context, db change.DB, now time.Time) error {
	var pressing, others []store.ReviewFindDueRow
	for after, done := int64(0), false; !done; {
		err := pace.Step(ctx, func() error {
			queries := store.New(postgres.PlanAfresh(db))
			last, err := queries.ActivityLastOfBatch(ctx, store.ActivityLastOfBatchParams{After: after, Most: int64(pace.Batch(ctx, searchBatch))})
			if done = len(last) == 0; err != nil || done {
				return err
			}
			rows, err := queries.ReviewFindDue(ctx, store.ReviewFindDueParams{Now: now, After: after, Last: last[0]})
			after = last[0]
			for _, row := range rows {
				if row.Urgency == routine {
					others = keepUrgent(others, row, mostRoutine)
				} else {
					pressing = keepUrgent(pressing, row, mostPressing)
				}
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	w.pressing, w.routine = accountsOf(mostUrgent(pressing, mostPressing)), accountsOf(mostUrgent(others, mostRoutine))
	w.cut, w.searchedAt = len(w.pressing) == mostPressing, now
	return nil
}

// keepUrgent adds a row, and now and then drops those that can't be among the most urgent.
func keepUrgent(rows []store.ReviewFindDueRow, row store.ReviewFindDueRow, most int) []store.ReviewFindDueRow {
	if len(rows) == 2*most {
		rows = mostUrgent(rows, most)
	}
	return append(rows, row)
}

func mostUrgent(rows []store.ReviewFindDueRow, most int) []store.ReviewFindDueRow {
	slices.SortFunc(rows, func(a, b store.ReviewFindDueRow) int {
		return cmp.Or(cmp.Compare(a.Urgency, b.Urgency), cmp.Compare(a.ReviewedAt, b.ReviewedAt), cmp.Compare(a.AccountID, b.AccountID))
	})
	return rows[:min(len(rows), most)]
}

func accountsOf(rows []store.ReviewFindDueRow) []int64 {
	ids := make([]int64, len(rows))
	for i, row := range rows {
		ids[i] = row.AccountID
	}
	return ids
}

// behind reports whether a pressing review is known to be left.
func (w *worklist) behind() bool { return len(w.pressing) > 0 || w.cut }
