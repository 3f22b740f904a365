package accounts

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/paging"
)

// MaxScheduledChanges is the most plan changes that an account may have waiting.
const MaxScheduledChanges = 100

// The words that PlanChangeInput.Effective takes in place of a time.
const (
	EffectiveNow        = "now"
	EffectiveNextPeriod = "next_period"
)

// PlanChangeInput asks to move an account to a plan.
type PlanChangeInput struct {
	Plan      string `json:"plan" doc:"A plan's slug."`
	Effective string `json:"effective" doc:"now, next_period, or an RFC 3339 time that is not past."`
}

// PlanChange is a move to a plan: past, scheduled or cancelled.
type PlanChange struct {
	ID          int64      `json:"id,string"`
	Plan        string     `json:"plan"`
	PlanName    string     `json:"plan_name"`
	EffectiveAt time.Time  `json:"effective_at"`
	CreatedAt   time.Time  `json:"created_at"`
	CancelledAt *time.Time `json:"cancelled_at"`
}

// ScheduledAt reports whether the change is still to come at t, and so can be cancelled.
func (c PlanChange) ScheduledAt(t time.Time) bool {
	return c.CancelledAt == nil && c.EffectiveAt.After(t)
}

// ChangePlan moves an account to a plan, now or later. Changes that are
// scheduled already stay so. Of two for the same instant, the one made later wins.
func (s *Service) ChangePlan(ctx context.Context, actor access.Actor, slug string, in PlanChangeInput) (PlanChange, error) {
	var made PlanChange
	err := s.edit(ctx, actor, slug, func(ctx context.Context, tx *change.Tx, account Account) error {
		if account.Archived {
			return errArchived()
		}
		at, err := effectiveAt(account, in.Effective, tx.Now)
		if err != nil {
			return err
		}
		plan, err := planFor(ctx, tx, account, strings.TrimSpace(in.Plan))
		if err != nil {
			return err
		}
		q := store.New(tx)
		waiting, err := q.PlanChangeCountScheduled(ctx, store.PlanChangeCountScheduledParams{AccountID: account.ID, Now: tx.Now})
		if err != nil {
			return fmt.Errorf("count plan changes: %w", err)
		}
		if at.After(tx.Now) && waiting >= MaxScheduledChanges {
			return fault.On(fault.Conflict, "effective", "can't be scheduled: the account has %d changes waiting; cancel one first", waiting)
		}
		made = PlanChange{Plan: plan.Slug, PlanName: plan.Name, EffectiveAt: at, CreatedAt: tx.Now}
		made.ID, err = q.PlanChangeInsert(ctx, store.PlanChangeInsertParams{AccountID: account.ID, PlanID: plan.ID, EffectiveAt: at, CreatedAt: tx.Now})
		if err != nil {
			return fmt.Errorf("save plan change: %w", err)
		}
		return publish(ctx, tx, account, "plan_change.create", nil, &made)
	})
	return made, err
}

func effectiveAt(account Account, effective string, now time.Time) (time.Time, error) {
	// Stints stay in order even if the clock steps back.
	if now.Before(account.CreatedAt) {
		now = account.CreatedAt
	}
	effective = strings.TrimSpace(effective)
	switch strings.ToLower(effective) {
	case EffectiveNow:
		return now, nil
	case EffectiveNextPeriod:
		return account.Calendar.At(now).End, nil
	}
	var problems fault.Fields
	at, err := time.Parse(time.RFC3339, effective)
	switch {
	case err != nil:
		problems.Add("effective", "must be now, next_period or an RFC 3339 time such as 2030-01-31T09:00:00Z")
	case at.Before(now.Truncate(time.Second)):
		problems.Add("effective", "must not be in the past, since past usage is never repriced")
	case at.Before(now):
		at = now
	default:
		problems.Time("effective", at)
	}
	return at.UTC().Truncate(time.Millisecond), problems.Err()
}

// CancelPlanChange cancels a change that has not taken effect. Cancelling it
// again changes nothing.
func (s *Service) CancelPlanChange(ctx context.Context, actor access.Actor, slug string, id int64) (PlanChange, error) {
	var after PlanChange
	err := s.edit(ctx, actor, slug, func(ctx context.Context, tx *change.Tx, account Account) error {
		found, err := listPlanChanges(ctx, tx, store.PlanChangeListParams{AccountID: account.ID, HighestID: id, Most: 1})
		if err != nil {
			return err
		}
		if len(found) == 0 || found[0].ID != id {
			return fault.New(fault.NotFound, "The account has no plan change %d.", id)
		}
		if after = found[0]; after.CancelledAt != nil {
			return nil
		}
		if !after.ScheduledAt(tx.Now) {
			return fault.New(fault.Conflict, "This change has taken effect. Make another to change back.")
		}
		if err := store.New(tx).PlanChangeCancel(ctx, store.PlanChangeCancelParams{ID: id, Now: tx.Now}); err != nil {
			return fmt.Errorf("cancel plan change: %w", err)
		}
		after.CancelledAt = new(tx.Now)
		return publish(ctx, tx, account, "plan_change.cancel", &found[0], &after)
	})
	return after, err
}

// PlanChanges returns a page of an account's plan changes, the last made first,
// and the next page's cursor or "". A limit of 0 means the default.
func (s *Service) PlanChanges(ctx context.Context, actor access.Actor, slug, after string, limit int) (page []PlanChange, next string, err error) {
	account, err := s.Get(ctx, actor, slug)
	if err != nil {
		return nil, "", err
	}
	var problems fault.Fields
	below, size := paging.ByID(&problems, after, limit)
	if err := problems.Err(); err != nil {
		return nil, "", err
	}
	page, err = listPlanChanges(ctx, s.store.DB(ctx), store.PlanChangeListParams{
		AccountID: account.ID, HighestID: cmp.Or(below, math.MaxInt64) - 1, Most: int64(size) + 1,
	})
	page, next = paging.CutByID(page, size, func(c PlanChange) int64 { return c.ID })
	return page, next, err
}

func listPlanChanges(ctx context.Context, db change.DB, params store.PlanChangeListParams) ([]PlanChange, error) {
	rows, err := store.New(db).PlanChangeList(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("list plan changes: %w", err)
	}
	changes := make([]PlanChange, len(rows))
	for i, row := range rows {
		row.EffectiveAt, row.CreatedAt, row.CancelledAt = row.EffectiveAt.UTC(), row.CreatedAt.UTC(), inUTC(row.CancelledAt)
		changes[i] = PlanChange(row)
	}
	return changes, nil
}
