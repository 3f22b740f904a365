package api

import (
	"context"
	"net/http"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/insight/impact"
	"github.com/headroom/headroom/internal/plans"
)

func (s *server) routeCustomPlans() {
	route(s, operation{
		id: "plans.customDraft", method: http.MethodGet, path: "/accounts/{slug}/custom-plan", needs: access.Administer,
		summary: "Copy the account's plan as a draft, to edit and post back",
	}, s.draftCustomPlan)
	route(s, operation{
		id: "plans.customImpact", method: http.MethodPost, path: "/accounts/{slug}/custom-plan/impact", needs: access.Read,
		summary: "Say whether a custom plan would hurt the account, and save nothing", maxBytes: catalogMaxBytes,
	}, inAccount(s, s.assessCustomPlan))
	route(s, operation{
		id: "plans.customise", method: http.MethodPost, path: "/accounts/{slug}/custom-plan", needs: access.Administer,
		summary: "Save a private plan and move the account to it now", status: http.StatusCreated, maxBytes: catalogMaxBytes,
	}, s.customisePlan)
}

func (s *server) draftCustomPlan(ctx context.Context, actor access.Actor, in *BySlug) (accounts.CustomPlan, error) {
	return s.Accounts.CustomDraft(ctx, actor, in.Slug)
}

func (s *server) assessCustomPlan(ctx context.Context, actor access.Actor, account *accounts.Account, in *withSlug[accounts.CustomPlan]) (impact.Report, error) {
	return s.Impact.AssessCustom(ctx, actor, account, in.Body)
}

func (s *server) customisePlan(ctx context.Context, actor access.Actor, in *withSlug[accounts.CustomPlan]) (plans.Saved, error) {
	return s.Accounts.Customise(ctx, actor, in.Slug, in.Body)
}
