package ui

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/plans"
)

const newPlan = "/plans/-/new"

func (s *site) plan(slug string) plans.Plan { return must(s.Plans.Get(s.t.Context(), system, slug)) }

func TestSavingTheEditorUntouchedDropsNothing(t *testing.T) {
	t.Parallel()
	s, ctx := newSite(t), t.Context()
	admin := s.as(access.Admin)
	must(s.Endpoints.Add(ctx, system, endpoints.Input{Method: "GET", Path: "/export"}))
	var tiers []plans.Tier
	for i := range int64(plans.MaxTiers - 1) {
		tiers = append(tiers, plans.Tier{UpTo: new(1000 * (i + 1)), PerUnit: "0.000000000000001"})
	}
	for slug, in := range map[string]plans.Input{
		"bare": {},
		"zero": {Quota: &plans.Quota{Overage: plans.Bill, OverageCeiling: new(int64(0))}, Price: &plans.Price{Currency: "JPY", OveragePerUnit: "1.000"}},
		"full": {
			Limits: []plans.Limit{
				{Name: "a", Limit: 0, WindowSeconds: 1, Algorithm: plans.Fixed},
				{Name: "b", Limit: 100_000, WindowSeconds: 60, Algorithm: plans.Log, Scope: plans.ScopeKey},
				{Name: "c", Limit: 5000, WindowSeconds: 3600, Algorithm: plans.Bucket, Capacity: new(int64(20_000))},
				{Name: "d", Limit: fault.MaxUnits, WindowSeconds: plans.MaxWindowSeconds, Shadow: true},
			},
			Quota:     &plans.Quota{Units: fault.MaxUnits, Overage: plans.Bill, OverageCeiling: new(int64(1000))},
			Price:     &plans.Price{Currency: "EUR", Base: "1499.50", OverageTiers: append(tiers, plans.Tier{PerUnit: "0"})},
			Overrides: []plans.Override{{Method: "GET", Path: "/export", Blocked: true}},
			PrivateTo: "acme",
		},
	} {
		in.Name = slug
		before := must(s.Plans.Put(ctx, system, slug, in)).Plan
		require.Equal(t, http.StatusOK, admin.fill("/plans/"+slug+"/edit").follow().Code)
		assert.Equal(t, before, s.plan(slug))
	}
	assert.Contains(t, admin.get("/plans/full").text(), "Overage costs €0.000000000000001 a unit up to 1,000, then")
}

func TestNewPlanWithGapsErrorsAndWarnings(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	must(s.Endpoints.Add(t.Context(), system, endpoints.Input{Method: "GET", Path: "/export", Cost: new(int64(5000))}))
	admin := s.as(access.Admin)

	wrong := admin.fill(newPlan, "name", "Scale up",
		"limits[2].name", "hourly", "limits[2].limit", "1,000", "limits[2].window_seconds", "0", "limits[2].algorithm", "fixed",
		"quota.units", "1 000 000", "quota.overage", "bill", "price.base", "2,499.00",
		"price.overage_tiers[1].up_to", "500,000", "price.overage_tiers[1].per_unit", "0.0004", "price.overage_tiers[2].per_unit", "0.0002")
	assert.Contains(t, wrong.problem("limits[0].window_seconds"), "Window in seconds must be from 1")
	assert.Contains(t, wrong.problem("price.currency"), "ISO 4217")

	text := admin.submit(newPlan, wrong.form(newPlan, "limits[0].window_seconds", "3,600", "price.currency", "usd")).follow().text()
	for _, want := range []string{
		"hourly 1,000 units per hour Shared by all keys, in fixed windows.", "1,000,000 units per month More is billed as overage.",
		"$2,499.00 per month Overage costs $0.0004 a unit up to 500,000, then $0.0002 a unit.", "it will always refuse GET /export (cost 5,000)",
	} {
		assert.Contains(t, text, want)
	}
	assert.Len(t, s.plan("scale-up").Limits, 1)

	assert.Equal(t, "Number of units is required.", admin.fill(newPlan, "name", "X", "limits[0].name", "a", "limits[0].window_seconds", "1").problem("limits[0].limit"))
	assert.Contains(t, admin.fill(newPlan, "name", "PRO").problem("slug"), "belongs to another plan")
	assert.Equal(t, "Pro", s.plan("pro").Name)
}

func TestOverrides(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	admin := s.as(access.Admin)
	for _, path := range []string{"/a/{id}", "/b"} {
		must(s.Endpoints.Add(t.Context(), system, endpoints.Input{Method: "GET", Path: path}))
	}
	const path = "/plans/pro/overrides"
	assert.Contains(t, admin.fill(path, "overrides[0].path", "/c", "overrides[0].cost", "1").problem("overrides[0].path"), "add the endpoint first")
	admin.fill(path, "overrides[0].path", "/a/{id}", "overrides[0].cost", "7").follow()
	admin.fill(path, "overrides[0].path", "/b", "overrides[0].blocked", "on").follow()
	changed := admin.fill(path+"?endpoint=1", "overrides[0].cost", "9").follow()
	assert.Contains(t, changed.text(), "Actions GET /a/{id} 9 units Change Remove GET /b Blocked")

	admin.fill(path + "/1/remove").follow()
	assert.Equal(t, []plans.Override{{EndpointID: 2, Method: "GET", Path: "/b", Blocked: true}}, s.plan("pro").Overrides)
}
