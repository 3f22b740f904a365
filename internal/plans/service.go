package plans

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/plans/store"
)

// Service reads and changes plans. Staff may read; only admins may change. A
// partner reads a plan only through their account.
type Service struct{ store *change.Store }

// New returns a Service.
func New(store *change.Store) *Service { return &Service{store: store} }

// Get returns a plan, archived or not.
func (s *Service) Get(ctx context.Context, actor access.Actor, slug string) (Plan, error) {
	if err := actor.Require(access.Read); err != nil {
		return Plan{}, err
	}
	return Find(ctx, s.store.DB(ctx), slug)
}

// Find returns the plan with that slug, or a NotFound fault. It checks no permission.
func Find(ctx context.Context, db change.DB, slug string) (Plan, error) {
	missing := fault.New(fault.NotFound, "There is no plan %.70q.", slug)
	if !fault.IsSlug(slug) {
		return Plan{}, missing
	}
	id, err := store.New(db).PlanFind(ctx, slug)
	if errors.Is(err, pgx.ErrNoRows) {
		return Plan{}, missing
	} else if err != nil {
		return Plan{}, fmt.Errorf("find plan: %w", err)
	}
	return LoadOne(ctx, db, id)
}

// Hold keeps every plan as it is until the change ends. Whoever puts an account
// on a plan calls it first, so that the plan isn't meanwhile archived, made
// private or priced in another currency. Holders don't wait for each other.
func Hold(ctx context.Context, tx *change.Tx) error {
	if err := store.New(tx).PlanLockShared(ctx); err != nil {
		return fmt.Errorf("hold plans: %w", err)
	}
	return nil
}

// edit runs fn as an admin's change, alone among edits of plans and holders.
func (s *Service) edit(ctx context.Context, actor access.Actor, fn func(context.Context, *change.Tx) error) error {
	if err := actor.Require(access.Administer); err != nil {
		return err
	}
	return s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		if err := store.New(tx).PlanLock(ctx); err != nil {
			return fmt.Errorf("lock plans: %w", err)
		}
		return fn(ctx, tx)
	})
}

// Archive retires a plan that no open account is on or scheduled to be on. It
// then takes no accounts and no edits. Archiving it again changes nothing.
func (s *Service) Archive(ctx context.Context, actor access.Actor, slug string) (Plan, error) {
	var plan Plan
	err := s.edit(ctx, actor, func(ctx context.Context, tx *change.Tx) (err error) {
		if plan, err = Find(ctx, tx, slug); err != nil || plan.Archived {
			return err
		}
		users, err := accountsOn(ctx, tx, store.AccountListOnPlanParams{PlanID: plan.ID})
		if err != nil {
			return err
		}
		if users != "" {
			return fault.New(fault.Conflict, "Accounts are on this plan or scheduled to be: %s. Move them first.", users)
		}
		if err := store.New(tx).PlanArchive(ctx, store.PlanArchiveParams{ID: plan.ID, Now: tx.Now}); err != nil {
			return fmt.Errorf("archive plan: %w", err)
		}
		plan, err = publish(ctx, tx, "plan.archive", plan.ID, new(plan))
		return err
	})
	return plan, err
}

// accountsOn names some accounts that match the filter, or returns "" if none do.
func accountsOn(ctx context.Context, tx *change.Tx, filter store.AccountListOnPlanParams) (string, error) {
	filter.Now, filter.Most = tx.Now, namedInMessage+1
	slugs, err := store.New(tx).AccountListOnPlan(ctx, filter)
	if err != nil {
		return "", fmt.Errorf("list accounts on plan: %w", err)
	}
	return listSome(slugs), nil
}

// publish audits and announces a plan that was just written, and returns it.
func publish(ctx context.Context, tx *change.Tx, action string, id int64, before *Plan) (Plan, error) {
	after, err := LoadOne(ctx, tx, id)
	if err != nil {
		return Plan{}, err
	}
	tx.Touch(change.Plan, id)
	return after, change.Audit(ctx, tx, change.Entry[Plan]{Action: action, Subject: after.Slug, Before: before, After: &after})
}
