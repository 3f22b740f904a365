package api

import (
	"context"
	"net/http"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/plans"
)

func (s *server) routePlans() {
	route(s, operation{
		id: "plans.list", method: http.MethodGet, path: "/plans", needs: access.Read,
		summary: "List plans by slug",
	}, s.listPlans)
	route(s, operation{
		id: "plans.get", method: http.MethodGet, path: "/plans/{slug}", needs: access.Read,
		summary: "Read a plan",
	}, s.getPlan)
	routeUpsert(s, operation{
		id: "plans.put", method: http.MethodPut, path: "/plans/{slug}", needs: access.Administer,
		summary: "Create a plan, or replace all of it", maxBytes: catalogMaxBytes,
	}, s.putPlan)
	route(s, operation{
		id: "plans.archive", method: http.MethodPost, path: "/plans/{slug}/archive", needs: access.Administer,
		summary: "Retire a plan that no open account is on",
	}, s.archivePlan)
	s.routePlanAdvice()
	s.routeCustomPlans()
}

type planQuery struct {
	Paging
	Archived bool `query:"archived" doc:"List archived plans too."`
}

// PlanBody ignores what only a reply has, so that a plan can be sent back as it was read.
type PlanBody struct {
	plans.Input
	ID       string          `json:"id,omitempty" readOnly:"true"`
	Slug     string          `json:"slug,omitempty" readOnly:"true"`
	Archived bool            `json:"archived,omitempty" readOnly:"true"`
	Accounts int64           `json:"accounts,omitempty" readOnly:"true"`
	Warnings []plans.Warning `json:"warnings,omitempty" readOnly:"true"`
}

func (s *server) listPlans(ctx context.Context, actor access.Actor, in *planQuery) (list[plans.Listed], error) {
	page, next, err := s.Plans.List(ctx, actor, plans.Filter{Archived: in.Archived, After: in.Cursor, Limit: in.Limit})
	return newList(page, next), err
}

func (s *server) getPlan(ctx context.Context, actor access.Actor, in *BySlug) (plans.Plan, error) {
	return s.Plans.Get(ctx, actor, in.Slug)
}

func (s *server) putPlan(ctx context.Context, actor access.Actor, in *withSlug[PlanBody]) (plans.Saved, bool, error) {
	saved, err := s.Plans.Put(ctx, actor, in.Slug, in.Body.Input)
	return saved, saved.Created, err
}

func (s *server) archivePlan(ctx context.Context, actor access.Actor, in *withSlug[*empty]) (plans.Plan, error) {
	return s.Plans.Archive(ctx, actor, in.Slug)
}
