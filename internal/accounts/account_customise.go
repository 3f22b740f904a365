package accounts

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/plans"
)

// CustomPlan is a plan for one account, and the slug to save it under.
type CustomPlan struct {
	Slug string `json:"slug" doc:"The new plan's slug."`
	plans.Input
}

// CustomDraft returns a copy of the account's plan, at the price that the
// account pays now and under a slug that is free, to edit and give to Customise.
func (s *Service) CustomDraft(ctx context.Context, actor access.Actor, slug string) (CustomPlan, error) {
	if err := actor.Require(access.Administer); err != nil {
		return CustomPlan{}, err
	}
	account, err := s.Get(ctx, actor, slug)
	if err != nil {
		return CustomPlan{}, err
	}
	plan, err := s.Plan(ctx, actor, slug)
	if err != nil {
		return CustomPlan{}, err
	}
	catalog, err := endpoints.LoadCatalog(ctx, s.store.DB(ctx))
	if err != nil {
		return CustomPlan{}, err
	}
	inForce := map[int64]bool{}
	for _, endpoint := range catalog.Endpoints {
		inForce[endpoint.ID] = true
	}
	draft := CustomPlan{Input: plan.Input()}
	draft.Overrides = slices.DeleteFunc(draft.Overrides, func(o plans.Override) bool { return !inForce[o.EndpointID] })
	draft.PrivateTo, draft.Revision = account.Slug, nil
	if plan.PrivateTo == "" {
		draft.Name = fmt.Sprintf("%.*s", plans.MaxNameLength, plan.Name+" for "+account.Name)
	}
	draft.Slug, err = freePlanSlug(ctx, s.store.DB(ctx), fmt.Sprintf("%.50s-custom", account.Slug))
	return draft, err
}

func freePlanSlug(ctx context.Context, db change.DB, stem string) (string, error) {
	for slug, n := stem, 2; ; slug, n = stem+"-"+strconv.Itoa(n), n+1 {
		if _, err := plans.Find(ctx, db, slug); fault.Is(err, fault.NotFound) {
			return slug, nil
		} else if err != nil {
			return "", err
		}
	}
}

// Customise saves a new plan that is private to the account and moves the
// account to it now, or does neither. Scheduled changes of plan stay so.
func (s *Service) Customise(ctx context.Context, actor access.Actor, slug string, in CustomPlan) (plans.Saved, error) {
	if err := actor.Require(access.Administer); err != nil {
		return plans.Saved{}, err
	}
	var saved plans.Saved
	err := s.store.Do(ctx, actor, func(ctx context.Context, _ *change.Tx) error {
		account, err := s.Get(ctx, actor, slug)
		if err != nil {
			return err
		}
		if in.PrivateTo != "" && in.PrivateTo != account.Slug {
			return fault.On(fault.Invalid, "private_to", "must be this account, or be left out")
		}
		in.PrivateTo, in.Revision = account.Slug, new(int64(0))
		if saved, err = plans.New(s.store).Put(ctx, actor, in.Slug, in.Input); err != nil {
			return err
		}
		_, err = s.ChangePlan(ctx, actor, slug, PlanChangeInput{Plan: saved.Slug, Effective: EffectiveNow})
		return err
	})
	return saved, err
}
