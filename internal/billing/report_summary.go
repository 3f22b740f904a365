package billing

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing/store"
)

const (
	// MaxSummedAtOnce is the most accounts that Summary prices while its caller waits.
	MaxSummedAtOnce = 200
	// sumFreshFor is how long a sum serves before asking for it starts another.
	sumFreshFor = 2 * time.Minute
	sumKeptFor  = 40 * 24 * time.Hour
)

// Summary is a report's totals as far as they are known without waiting.
type Summary struct {
	Totals []Total
	// Deferred says that the totals come from SumWanted. SummedAt is when it
	// began them, and is nil until it has finished once.
	Deferred bool
	SummedAt *time.Time
}

// Summary is Totals for a page, by a Filter's Month and Search. It adds up a
// small report at once. For a large one it returns the last sum, and asks for
// a new one if that is old.
func (s *Service) Summary(ctx context.Context, actor access.Actor, month, search string) (Summary, error) {
	filter := Filter{Month: month, Search: search}
	sel, err := filter.check(actor, "", s.store.Now())
	if err != nil {
		return Summary{}, err
	}
	ids, err := accounts.Select(ctx, s.store.DB(ctx), sel.next(MaxSummedAtOnce+1))
	if err != nil {
		return Summary{}, err
	}
	if len(ids) <= MaxSummedAtOnce {
		totals, err := s.Totals(ctx, actor, filter)
		return Summary{Totals: totals}, err
	}
	want := store.TotalsWantParams{Search: sel.search, Now: sel.now}
	if !sel.month.IsZero() {
		want.Month = sel.month.Format(MonthLayout)
	}
	row, err := store.New(s.store.DB(ctx)).TotalsWant(ctx, want)
	summary := Summary{Deferred: true, SummedAt: row.SummedAt}
	if err == nil && row.SummedAt != nil {
		err = json.Unmarshal(row.Totals, &summary.Totals)
	}
	if err != nil {
		return Summary{}, fmt.Errorf("read report totals: %w", err)
	}
	return summary, nil
}

// SumWanted adds up a report that Summary has asked for, if there is one. Any
// number of nodes may call it at once.
func (s *Service) SumWanted(ctx context.Context) error {
	queries, now := store.New(s.store.DB(ctx)), s.store.Now()
	report, err := queries.TotalsClaim(ctx, store.TotalsClaimParams{Now: now, FreshSeconds: sumFreshFor.Seconds()})
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	} else if err != nil {
		return fmt.Errorf("find a report to sum: %w", err)
	}
	totals, err := s.Totals(ctx, access.System(), Filter{Month: report.Month, Search: report.Search})
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(totals)
	if err != nil {
		return err
	}
	if err := queries.TotalsSave(ctx, store.TotalsSaveParams{Month: report.Month, Search: report.Search, Totals: encoded, SummedAt: now}); err != nil {
		return fmt.Errorf("save report totals: %w", err)
	}
	return queries.TotalsDeleteUnwanted(ctx, now.Add(-sumKeptFor))
}
