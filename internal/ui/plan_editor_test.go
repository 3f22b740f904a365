package ui

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/views"
)

const editPro = "/plans/pro/edit"

// confirming returns the form as its confirm button sends it.
func (r reply) confirming(action string, pairs ...string) url.Values {
	const button = views.ConfirmField
	r.by.t.Helper()
	value, found := attribute(find(r.document(), "name", button), "value")
	require.True(r.by.t, found, "no button %s on: %s", button, r.text())
	return r.form(action, append(pairs, button, value)...)
}

func TestAdviceAndAProposalWithoutScripts(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	admin := s.as(access.Admin)
	advised := admin.fill(editPro, views.ActionField, views.Advise, "backend_capacity", "50", "limits[0].algorithm", "fixed")
	assert.Contains(t, advised.text(), "lets 200 units through in one second, above the backend's capacity of 50")
	halfTyped := admin.submit(views.AdvicePath, advised.form(editPro, "limits[1].name", "hourly", "price.base", "1,"))
	assert.Equal(t, "Advice follows once these are filled in Limit 2: its number of units is required. Limit 2: its window is required.", halfTyped.text())

	assert.Contains(t, admin.fill(editPro, views.ActionField, views.Propose).problem("backend_capacity"), "is needed to propose limits")
	proposed := admin.submit(editPro, advised.form(editPro, views.ActionField, views.Propose, "quota.units", "1,000,000"))
	assert.NotContains(t, proposed.text(), "Worth a look")
	assert.EqualValues(t, 1, s.plan("pro").Revision)

	admin.submit(editPro, proposed.form(editPro)).follow()
	limits := s.plan("pro").Limits
	assert.Equal(t, []int64{45, 10, 6000, 3600}, []int64{limits[0].Limit, limits[0].WindowSeconds, limits[1].Limit, limits[1].WindowSeconds})
	assert.Equal(t, "50", admin.get(newPlan).form(newPlan).Get("backend_capacity"))
}

func TestAnEditThatHurtsIsSavedOnlyAsConfirmed(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	admin := s.as(access.Admin)
	s.post("acme", 600, 0, usage.Origin{})
	review := admin.fill(editPro, "quota.units", "500", "quota.overage", "block")
	assert.Contains(t, review.text(), "Already over, and refused at once · 1 account Acme Has used 600 units")

	another := admin.submit(editPro, review.confirming(editPro, "quota.units", "50"))
	assert.Contains(t, another.text(), "This would hurt 1 account")
	assert.EqualValues(t, 1000, s.plan("pro").Quota.Units)
	admin.submit(editPro, another.confirming(editPro)).follow()
	assert.EqualValues(t, 50, s.plan("pro").Quota.Units)
}

func TestTwoEditorsSeeEachOthersChanges(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	admin := s.as(access.Admin)
	mine := admin.get(editPro).form(editPro, "name", "Mine", "limits[0].limit", "300")
	admin.fill(editPro, "name", "Theirs", "quota.units", "2,000").follow()

	merged := admin.submit(editPro, mine)
	assert.Equal(t, http.StatusConflict, merged.Code)
	assert.Contains(t, merged.text(), "Name Now: Theirs Was: Pro You changed this too.")
	assert.Contains(t, merged.text(), "Quota Now: 2,000 units per month. More is billed as overage. Was: 1,000 units")
	assert.Equal(t, "Theirs", s.plan("pro").Name)

	admin.submit(editPro, merged.form(editPro)).follow()
	saved := s.plan("pro")
	assert.Equal(t, "Mine", saved.Name)
	assert.Equal(t, []int64{300, 2000}, []int64{saved.Limits[0].Limit, saved.Quota.Units})
}

func TestOverridesTakeTheSameSteps(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	admin := s.as(access.Admin)
	export := must(s.Endpoints.Add(t.Context(), system, endpoints.Input{Method: "GET", Path: "/export", Cost: new(int64(20))}))
	s.post("acme", 20, 0, usage.Origin{Endpoint: export.ID})
	require.NoError(t, s.Series.RollUp(t.Context()))
	const path = "/plans/pro/overrides"
	blocking := admin.get(path).form(path, "overrides[0].path", "/export", "overrides[0].blocked", "on")
	admin.fill(path, "overrides[0].path", "/export", "overrides[0].cost", "7").follow()
	assert.Contains(t, admin.fill(path+"/1/remove").text(), "GET /export would cost 20 in place of 7.")

	stale := admin.submit(path, blocking)
	assert.Contains(t, stale.text(), "GET /export now costs 7 units.")
	review := admin.submit(path, stale.form(path))
	assert.Contains(t, review.text(), "Acme GET /export would be blocked.")
	assert.False(t, s.plan("pro").Overrides[0].Blocked)
	admin.submit(path, review.confirming(path)).follow()
	assert.True(t, s.plan("pro").Overrides[0].Blocked)
}

func TestCustomisingIsAllOrNothing(t *testing.T) {
	t.Parallel()
	s, ctx := newSite(t), t.Context()
	admin := s.as(access.Admin)
	must(s.Endpoints.Add(ctx, system, endpoints.Input{Method: "GET", Path: "/export"}))
	admin.fill("/plans/pro/overrides", "overrides[0].path", "/export", "overrides[0].blocked", "on").follow()
	const path = views.CustomisePath + "?account=acme"

	_, err := s.Accounts.Customise(ctx, system, "acme", accounts.CustomPlan{Slug: "euro", Input: plans.Input{Name: "Euro", Price: &plans.Price{Currency: "EUR"}}})
	require.ErrorContains(t, err, "billed in USD")
	assert.Equal(t, http.StatusNotFound, admin.get("/plans/euro").Code)
	assert.Contains(t, admin.submit(path, admin.get(path).form(path, "slug", "pro")).problem("slug"), "belongs to another plan")

	review := admin.submit(path, admin.get(path).form(path, "quota.units", "5,000", "price.base", "600"))
	assert.Contains(t, review.text(), "The monthly price rises from 499 to 600 USD.")
	assert.Contains(t, admin.submit(path, review.confirming(path)).follow().text(), "Moved Acme to its own plan, Pro for Acme.")
	custom := s.plan(s.account("acme").Plan)
	assert.Equal(t, []string{"acme-custom", "acme"}, []string{custom.Slug, custom.PrivateTo})
	assert.EqualValues(t, 5000, custom.Quota.Units)
	assert.Equal(t, s.plan("pro").Overrides, custom.Overrides)
	assert.Equal(t, "acme-custom-2", admin.get(path).form(path).Get("slug"))

	assert.Contains(t, admin.fill("/plans/acme-custom/archive", "final", "on").text(), "Accounts are on this plan or scheduled to be: acme.")
	assert.NotContains(t, admin.fill("/plans/pro/archive", "final", "on").follow().text(), "Pro pro")
	assert.Contains(t, admin.get("/plans?archived=on").text(), "Pro Archived pro")
}
