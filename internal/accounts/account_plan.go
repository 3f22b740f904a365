package accounts

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/plans"
)

// PricedAt returns the time whose price applies to the account at t, for the
// PriceAt of the plan then in force: a new price waits for the next period.
func (a *Account) PricedAt(t time.Time) time.Time {
	start, since := a.Calendar.At(t).Start, a.StintAt(t).Since
	if since.After(start) {
		return since
	}
	return start
}

// Plan returns the account's plan as it applies now, to anyone who may read the
// account. Its only price is the one that the account pays in this period, and
// a partner doesn't see its shadow limits.
func (s *Service) Plan(ctx context.Context, actor access.Actor, slug string) (plans.Plan, error) {
	account, err := s.Get(ctx, actor, slug)
	if err != nil {
		return plans.Plan{}, err
	}
	now := s.store.Now()
	plan, err := plans.LoadOne(ctx, s.store.DB(ctx), account.StintAt(now).PlanID)
	if err != nil {
		return plans.Plan{}, err
	}
	price := plan.PriceAt(account.PricedAt(now))
	plan.Prices, plan.Price = []plans.DatedPrice{price}, nil
	if !price.Free() {
		plan.Price = &price.Price
	}
	if actor.Role == access.Partner {
		plan.Limits = slices.DeleteFunc(plan.Limits, func(l plans.Limit) bool { return l.Shadow })
	}
	return plan, nil
}

// planFor returns the named plan if the account may go on it.
func planFor(ctx context.Context, tx *change.Tx, account Account, slug string) (plans.Plan, error) {
	plan, err := plans.Find(ctx, tx, slug)
	if fault.Is(err, fault.NotFound) {
		return plans.Plan{}, fault.On(fault.Invalid, "plan", "must be the slug of a plan, and %.70q is none", slug)
	} else if err != nil {
		return plans.Plan{}, err
	}
	return plan, checkPlan(ctx, tx, account, plan)
}

func checkPlan(ctx context.Context, tx *change.Tx, account Account, plan plans.Plan) error {
	switch {
	case plan.Archived:
		return fault.On(fault.Conflict, "plan", "%s is archived", plan.Slug)
	case plan.PrivateTo != "" && plan.PrivateTo != account.Slug:
		return fault.On(fault.Conflict, "plan", "%s is private to another account", plan.Slug)
	case plan.Currency() == "" || account.ID == 0:
		return nil
	}
	currencies, err := store.New(tx).AccountCurrencies(ctx, account.ID)
	if err != nil {
		return fmt.Errorf("find account's currency: %w", err)
	}
	for _, currency := range currencies {
		if currency != plan.Currency() {
			return fault.On(fault.Conflict, "plan", "%s is priced in %s, but the account is billed in %s", plan.Slug, plan.Currency(), currency)
		}
	}
	return nil
}

// checkReopening checks the account's present and coming plans again, because
// edits of plans take no heed of closed accounts.
func checkReopening(ctx context.Context, tx *change.Tx, account Account) error {
	ids, err := store.New(tx).AccountPlansAfter(ctx, store.AccountPlansAfterParams{AccountID: account.ID, Now: tx.Now})
	if err != nil {
		return fmt.Errorf("list account's plans: %w", err)
	}
	coming, err := plans.Load(ctx, tx, ids)
	if err != nil {
		return err
	}
	for _, plan := range coming {
		if err := checkPlan(ctx, tx, account, plan); err != nil {
			return err
		}
	}
	return nil
}

// OpenPlans returns the plans that are not archived and not private to another
// account, by slug. An empty slug asks for those of a new account.
func (s *Service) OpenPlans(ctx context.Context, actor access.Actor, slug string) ([]plans.Plan, error) {
	if err := actor.Require(access.Read); err != nil {
		return nil, err
	}
	ids, err := store.New(s.store.DB(ctx)).PlanListOpenTo(ctx, slug)
	if err != nil {
		return nil, fmt.Errorf("list open plans: %w", err)
	}
	// Not nil even when empty, since nil means every plan.
	return plans.Load(ctx, s.store.DB(ctx), append([]int64{}, ids...))
}
