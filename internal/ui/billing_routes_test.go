package ui

import (
	"context"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing/statements"
)

var billers = []access.Role{access.Admin, access.Billing}

var billingArea = area{
	whoMay: map[string][]access.Role{
		"/billing":                     staff,
		"/billing/periods":             staff,
		"/billing/totals":              staff,
		"/billing.csv":                 staff,
		"/billing/statements":          staff,
		"/billing/statements/:id":      staff,
		"/billing/adjustments":         staff,
		"/accounts/:slug/statements":   staff,
		"/accounts/:slug/adjustments":  billers,
		"/portal/:slug/statements":     members,
		"/portal/:slug/statements/:id": members,

		"/portal/:slug/statements/:id/download.csv":  members,
		"/portal/:slug/statements/:id/download.xlsx": members,
	},
	fill: func(s *site) {
		ctx := s.t.Context()
		credit := statements.AdjustmentInput{Kind: statements.Credit, Amount: "5", Reason: markup}
		must(s.Accounts.Put(ctx, system, "acme", accounts.Input{StartsAt: new(s.clock.Now().Add(-35 * 24 * time.Hour))}))
		must(s.Statements.Adjust(ctx, system, "acme", credit))
		s.freeze()
		must(s.Statements.Adjust(ctx, system, "acme", credit))
	},
}

func (s *site) freeze() {
	s.t.Helper()
	require.NoError(s.t, s.Statements.Freeze(s.t.Context(), func(context.Context) error { return nil }))
}
