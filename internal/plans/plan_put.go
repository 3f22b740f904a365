package plans

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/plans/store"
)

// Saved is the outcome of Put.
type Saved struct {
	Plan
	// Created is false when the plan existed.
	Created  bool      `json:"-"`
	Warnings []Warning `json:"warnings"`
}

// Put creates a plan or replaces all of it. Saving a plan as it is changes
// nothing, not even its revision.
func (s *Service) Put(ctx context.Context, actor access.Actor, slug string, in Input) (Saved, error) {
	var saved Saved
	err := s.edit(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		old, plan, err := Draft(ctx, tx, slug, in)
		if err != nil {
			return err
		}
		if saved.Plan, err = save(ctx, tx, old, plan); err != nil {
			return err
		}
		catalog, err := endpoints.LoadCatalog(ctx, tx)
		saved.Created, saved.Warnings = old.ID == 0, append(Warnings(saved.Plan, catalog), freeOverage(old, plan)...)
		return err
	})
	return saved, err
}

// Draft checks an input as Put would, and returns the plan as it is and as it
// would be. The zero Plan stands for one that doesn't exist yet. It saves
// nothing and checks no permission.
func Draft(ctx context.Context, db change.DB, slug string, in Input) (old, plan Plan, err error) {
	if old, err = Find(ctx, db, slug); err != nil && !fault.Is(err, fault.NotFound) {
		return Plan{}, Plan{}, err
	}
	plan, err = prepare(ctx, db, old, slug, in)
	return old, plan, err
}

// prepare checks the input, and returns the old plan with the input in place.
func prepare(ctx context.Context, db change.DB, old Plan, slug string, in Input) (_ Plan, err error) {
	switch {
	case old.Archived:
		return Plan{}, fault.On(fault.Conflict, "slug", "belongs to an archived plan, which can't be changed")
	case in.Revision == nil || *in.Revision == old.Revision:
	case *in.Revision == 0:
		return Plan{}, fault.On(fault.Conflict, "slug", "belongs to another plan already")
	default:
		return Plan{}, fault.On(fault.Conflict, "revision", "is %d, but the plan is at revision %d; read it again to see what changed", *in.Revision, old.Revision)
	}
	var problems fault.Fields
	problems.Slug("slug", slug)
	plan := in.checked(&problems)
	plan.ID, plan.Slug, plan.Prices, plan.Revision = old.ID, slug, old.Prices, old.Revision
	if plan.Overrides, err = resolveOverrides(ctx, store.New(db), &problems, in.Overrides, old.Overrides); err != nil {
		return Plan{}, err
	}
	return plan, problems.Err()
}

func save(ctx context.Context, tx *change.Tx, old, plan Plan) (Plan, error) {
	if reflect.DeepEqual(old, plan) {
		return old, nil
	}
	ownerID, err := findOwner(ctx, tx, plan)
	if err != nil {
		return Plan{}, err
	}
	if err := checkCurrency(ctx, tx, old, plan); err != nil {
		return Plan{}, err
	}
	id, err := write(ctx, tx, plan, ownerID)
	if err != nil {
		return Plan{}, fmt.Errorf("save plan: %w", err)
	}
	if old.ID == 0 {
		return publish(ctx, tx, "plan.create", id, nil)
	}
	return publish(ctx, tx, "plan.update", id, &old)
}

// findOwner returns the id of the account that the plan is private to, or 0.
func findOwner(ctx context.Context, tx *change.Tx, plan Plan) (int64, error) {
	if plan.PrivateTo == "" {
		return 0, nil
	}
	id, err := store.New(tx).AccountFind(ctx, plan.PrivateTo)
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, fault.On(fault.Invalid, "private_to", "names no account")
	} else if err != nil {
		return 0, fmt.Errorf("find account: %w", err)
	}
	others, err := accountsOn(ctx, tx, store.AccountListOnPlanParams{PlanID: plan.ID, ExceptID: id})
	if others != "" {
		return 0, fault.On(fault.Conflict, "private_to", "can't be set while other accounts are on the plan or scheduled to be: %s", others)
	}
	return id, err
}

func checkCurrency(ctx context.Context, tx *change.Tx, old, plan Plan) error {
	if plan.Currency() == "" || plan.Currency() == old.Currency() {
		return nil
	}
	others, err := accountsOn(ctx, tx, store.AccountListOnPlanParams{PlanID: plan.ID, Currency: plan.Currency()})
	if others != "" {
		return fault.On(fault.Conflict, "price.currency", "would be a second currency for these accounts: %s", others)
	}
	return err
}

func write(ctx context.Context, tx *change.Tx, plan Plan, ownerID int64) (int64, error) {
	limits, limitsErr := json.Marshal(plan.Limits)
	quota, quotaErr := json.Marshal(plan.Quota)
	if err := errors.Join(limitsErr, quotaErr); err != nil {
		return 0, err
	}
	q := store.New(tx)
	id, err := q.PlanUpsert(ctx, store.PlanUpsertParams{Slug: plan.Slug, Name: plan.Name, Limits: limits, Quota: quota, PrivateTo: ownerID})
	if err != nil {
		return 0, err
	}
	plan.ID = id
	if err := writePrice(ctx, q, plan, tx.Now); err != nil {
		return 0, err
	}
	return id, writeOverrides(ctx, q, id, plan.Overrides)
}

// writePrice dates the plan's price, unless it is the newest one in another spelling.
func writePrice(ctx context.Context, q *store.Queries, plan Plan, now time.Time) error {
	var price Price
	if plan.Price != nil {
		price = *plan.Price
	}
	encoded, err := json.Marshal(price)
	if err != nil {
		return err
	}
	if n := len(plan.Prices); n > 0 {
		newest := plan.Prices[n-1]
		if newest.equivalent(price) {
			return q.PriceRespell(ctx, store.PriceRespellParams{ID: newest.ID, Price: encoded})
		}
		// Prices stay in order even if the clock steps back.
		if now.Before(newest.SetAt) {
			now = newest.SetAt
		}
	}
	return q.PriceInsert(ctx, store.PriceInsertParams{PlanID: plan.ID, SetAt: now, Price: encoded})
}
