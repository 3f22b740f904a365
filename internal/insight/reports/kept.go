package reports

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/insight/reports/store"
	"github.com/headroom/headroom/internal/pace"
)

const (
	// freshFor is how long a result serves before asking for it starts another.
	freshFor = 5 * time.Minute
	// keptFor is how long a result outlasts the last time that it was asked for.
	// It also bounds how long one holds the name of a person who was erased.
	keptFor = time.Hour
	// rowChunk is how many rows are encoded and inserted at a time.
	rowChunk = 500
)

func (r *Report[G, R]) readKept(ctx context.Context, s *Service, sel *selection, wait bool, after, limit int64, page *Page[G, R]) error {
	filter, err := json.Marshal(sel.Filter)
	if err != nil {
		return err
	}
	queries := s.queries(ctx)
	run, err := queries.RunWant(ctx, store.RunWantParams{Name: r.Name, Filter: filter, Now: sel.now})
	if err != nil {
		return fmt.Errorf("ask for a report: %w", err)
	}
	if wait && (run.MadeAt == nil || (after == 0 && !isFresh(run.MadeAt, sel.now))) {
		if err := queries.RunHold(ctx, store.RunHoldParams{ID: run.ID, Now: sel.now}); err != nil {
			return fmt.Errorf("claim a report: %w", err)
		}
		if err := r.keep(ctx, s, run.ID, sel); err != nil {
			return err
		}
	}
	kept, err := queries.RunGet(ctx, store.RunGetParams{ID: run.ID, After: after, Most: limit})
	if err != nil {
		return fmt.Errorf("read a report: %w", err)
	}
	if kept.RowCount > int64(s.maxRows) {
		return errTooManyRows
	}
	if page.MadeAt, page.RowCount = kept.MadeAt, kept.RowCount; kept.MadeAt == nil {
		return nil
	}
	page.Rows = make([]R, len(kept.Page))
	for i, data := range kept.Page {
		if err := json.Unmarshal(data, &page.Rows[i]); err != nil {
			return err
		}
	}
	return json.Unmarshal(kept.Groups, &page.Groups)
}

// keep works the report out in its turn, unless the run has a fresh result by then.
func (r *Report[G, R]) keep(ctx context.Context, s *Service, runID int64, sel *selection) error {
	return s.inTurn(ctx, func() error {
		kept, err := s.queries(ctx).RunGet(ctx, store.RunGetParams{ID: runID})
		if err != nil || isFresh(kept.MadeAt, sel.now) {
			return err
		}
		return r.save(ctx, s, runID, sel)
	})
}

func isFresh(madeAt *time.Time, now time.Time) bool {
	return madeAt != nil && now.Sub(*madeAt) <= freshFor
}

// save works the report out, and replaces the run's result unless that is newer.
// Of one with too many rows, it keeps only that.
func (r *Report[G, R]) save(ctx context.Context, s *Service, runID int64, sel *selection) error {
	made, err := r.build(ctx, s, sel)
	run := store.RunSaveParams{ID: runID, MadeAt: sel.now, RowCount: made.count}
	tooMany := errors.Is(err, errTooManyRows)
	if tooMany {
		made.groups = nil
	} else if err != nil {
		return err
	}
	if run.Groups, err = json.Marshal(made.groups); err != nil {
		return err
	}
	return change.Transact(ctx, s.store.DB(ctx), func(tx pgx.Tx) error {
		queries := store.New(tx)
		if saved, err := queries.RunSave(ctx, run); err != nil || saved == 0 {
			return err
		}
		if err := queries.RowDelete(ctx, runID); err != nil || tooMany {
			return err
		}
		return insertRows(ctx, queries, runID, made.rows)
	})
}

func insertRows[R any](ctx context.Context, queries *store.Queries, runID int64, rows iter.Seq2[R, error]) error {
	insert := store.RowInsertParams{RunID: runID, Data: [][]byte{}}
	for row, err := range rows {
		if err != nil {
			return err
		}
		data, err := json.Marshal(&row)
		if err != nil {
			return err
		}
		if insert.Data = append(insert.Data, data); len(insert.Data) == rowChunk {
			if err := queries.RowInsert(ctx, insert); err != nil {
				return err
			}
			insert.After, insert.Data = insert.After+rowChunk, insert.Data[:0]
		}
	}
	return queries.RowInsert(ctx, insert)
}

// MakeWanted works out a large report that has been asked for, if there is one,
// and forgets those that no longer are. Any number of nodes may call it at once.
func (s *Service) MakeWanted(ctx context.Context) error {
	queries, now := s.queries(ctx), s.store.Now()
	if err := queries.RunDeleteUnwanted(ctx, now.Add(-keptFor)); err != nil {
		return fmt.Errorf("delete old reports: %w", err)
	}
	run, err := queries.RunClaim(ctx, store.RunClaimParams{Now: now, FreshSeconds: freshFor.Seconds()})
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	} else if err != nil {
		return fmt.Errorf("find a report to work out: %w", err)
	}
	var filter Filter
	if err := json.Unmarshal(run.Filter, &filter); err != nil {
		return err
	}
	for _, report := range append(All(), usageAndCost) {
		if about := report.Describe(); about.Name == run.Name {
			sel, err := s.check(ctx, access.System(), about.Span, filter)
			if err != nil {
				return err
			}
			return report.keep(pace.Unless(ctx, func() bool { return s.waiting.Load() > 0 }), s, run.ID, sel)
		}
	}
	return nil
}
