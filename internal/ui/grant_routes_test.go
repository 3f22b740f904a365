package ui

import (
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/grants"
)

var grantArea = area{
	whoMay: map[string][]access.Role{
		"/accounts/:slug/grants":         managers,
		"/accounts/:slug/grants/preview": managers,
		"/grants/:id/revoke":             managers,
		"/tiers":                         staff,
		"/tiers/-/new":                   admins,
		"/tiers/:slug":                   admins,
		"/approvals":                     staff,
		"/approvals/:id":                 staff,
		"/approvals/:id/answer":          managers,
		"/budgets":                       staff,
		"/budgets/edit":                  admins,
	},
	fill: func(s *site) {
		ctx := s.t.Context()
		_, _, err := s.Grants.PutTier(ctx, system, "acme", grants.TierInput{Name: markup, Description: markup, BurstTokens: 5})
		require.NoError(s.t, err)
		must(s.Grants.Submit(ctx, access.Actor{Role: access.Manager}, s.account("acme").ID, grants.Input{Reason: markup, Tier: "acme", KeyID: new("1")}))
		// The walk asks for the id 1, which the first grant has taken.
		must(s.Store.Pool.Exec(ctx, "UPDATE grant_requests SET id = 1"))
	},
}
