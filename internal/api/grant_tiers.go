package api

import (
	"context"
	"net/http"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/grants"
)

func (s *server) routeTiers() {
	route(s, operation{
		id: "tiers.list", method: http.MethodGet, path: "/tiers", needs: access.Read,
		summary: "List burst tiers, oldest first",
	}, s.listTiers)
	route(s, operation{
		id: "tiers.get", method: http.MethodGet, path: "/tiers/{slug}", needs: access.Read,
		summary: "Read a burst tier",
	}, s.getTier)
	routeUpsert(s, operation{
		id: "tiers.put", method: http.MethodPut, path: "/tiers/{slug}", needs: access.Administer,
		summary: "Create a burst tier, or replace all of it; its grants keep their numbers",
	}, s.putTier)
}

type tierQuery struct {
	Archived bool `query:"archived" doc:"List archived tiers too."`
}

// tierBody ignores what only a reply has, so that a tier can be sent back as it was read.
type tierBody struct {
	grants.TierInput
	ID   string `json:"id,omitempty" readOnly:"true"`
	Slug string `json:"slug,omitempty" readOnly:"true"`
}

func (s *server) listTiers(ctx context.Context, actor access.Actor, in *tierQuery) (list[grants.Tier], error) {
	tiers, err := s.Grants.Tiers(ctx, actor, in.Archived)
	return newList(tiers, ""), err
}

func (s *server) getTier(ctx context.Context, actor access.Actor, in *BySlug) (grants.Tier, error) {
	return s.Grants.Tier(ctx, actor, in.Slug)
}

func (s *server) putTier(ctx context.Context, actor access.Actor, in *withSlug[tierBody]) (grants.Tier, bool, error) {
	return s.Grants.PutTier(ctx, actor, in.Slug, in.Body.TierInput)
}
