package api

import (
	"context"
	"net/http"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/insight/impact"
	"github.com/headroom/headroom/internal/plans"
)

func (s *server) routePlanAdvice() {
	route(s, operation{
		id: "plans.advise", method: http.MethodPost, path: "/plan-advice", needs: access.Read,
		summary: "Explain a draft of a plan, and save nothing", maxBytes: catalogMaxBytes,
	}, s.adviseDraft)
	route(s, operation{
		id: "plans.advice", method: http.MethodGet, path: "/plans/{slug}/advice", needs: access.Read,
		summary: "Explain a saved plan",
	}, s.advisePlan)
	route(s, operation{
		id: "plans.propose", method: http.MethodPost, path: "/plan-proposal", needs: access.Read,
		summary: "Propose a short and an hourly limit, and save nothing",
	}, s.proposeLimits)
	route(s, operation{
		id: "plans.impact", method: http.MethodPost, path: "/plans/{slug}/impact", needs: access.Read,
		summary: "Say whom a PUT of the same body would hurt, and save nothing", maxBytes: catalogMaxBytes,
	}, s.assessPlan)
	route(s, operation{
		id: "plans.shadows", method: http.MethodGet, path: "/plans/{slug}/shadows", needs: access.Read,
		summary: "Read what the plan's shadow limits would have refused",
	}, s.planShadows)
	route(s, operation{
		id: "plans.getBackend", method: http.MethodGet, path: "/backend", needs: access.Read,
		summary: "Read the backend capacity that the advisor goes by",
	}, s.getBackend)
	route(s, operation{
		id: "plans.putBackend", method: http.MethodPut, path: "/backend", needs: access.Administer,
		summary: "Set the backend capacity that the advisor goes by",
	}, s.putBackend)
}

// CapacityChoice is a backend capacity for one request.
type CapacityChoice struct {
	Capacity *int64 `json:"backend_capacity,omitempty" doc:"Units a second from one account. The default is that of /backend."`
}

func (s *server) chosenBackend(ctx context.Context, actor access.Actor, choice CapacityChoice) (plans.Backend, error) {
	if choice.Capacity != nil {
		return plans.Backend(choice), nil
	}
	return s.Plans.Backend(ctx, actor)
}

type adviceBody struct {
	PlanBody
	CapacityChoice
}

func (s *server) adviseDraft(ctx context.Context, actor access.Actor, in *struct{ Body adviceBody }) (plans.Advice, error) {
	backend, err := s.chosenBackend(ctx, actor, in.Body.CapacityChoice)
	if err != nil {
		return plans.Advice{}, err
	}
	return s.Plans.Advise(ctx, actor, in.Body.Slug, in.Body.Input, backend)
}

func (s *server) advisePlan(ctx context.Context, actor access.Actor, in *BySlug) (plans.Advice, error) {
	plan, err := s.Plans.Get(ctx, actor, in.Slug)
	if err != nil {
		return plans.Advice{}, err
	}
	return s.adviseDraft(ctx, actor, &struct{ Body adviceBody }{adviceBody{PlanBody: PlanBody{Input: plan.Input(), Slug: plan.Slug}}})
}

type proposalBody struct {
	CapacityChoice
	Quota plans.Quota `json:"quota" doc:"Its units are the included volume."`
}

type proposal struct {
	Limits []plans.Limit `json:"limits"`
}

func (s *server) proposeLimits(ctx context.Context, actor access.Actor, in *struct{ Body proposalBody }) (proposal, error) {
	backend, err := s.chosenBackend(ctx, actor, in.Body.CapacityChoice)
	if err != nil {
		return proposal{}, err
	}
	limits, err := s.Plans.Propose(ctx, actor, backend, in.Body.Quota.Units)
	return proposal{limits}, err
}

func (s *server) assessPlan(ctx context.Context, actor access.Actor, in *withSlug[PlanBody]) (impact.Report, error) {
	return s.Impact.Assess(ctx, actor, in.Slug, in.Body.Input)
}

func (s *server) planShadows(ctx context.Context, actor access.Actor, in *BySlug) (impact.Shadows, error) {
	plan, err := s.Plans.Get(ctx, actor, in.Slug)
	if err != nil {
		return impact.Shadows{}, err
	}
	return s.Impact.Shadows(ctx, actor, plan)
}

func (s *server) getBackend(ctx context.Context, actor access.Actor, _ *struct{}) (plans.Backend, error) {
	return s.Plans.Backend(ctx, actor)
}

func (s *server) putBackend(ctx context.Context, actor access.Actor, in *struct{ Body plans.Backend }) (plans.Backend, error) {
	return in.Body, s.Plans.SetBackend(ctx, actor, in.Body)
}
