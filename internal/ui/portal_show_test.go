package ui

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage"
)

func TestTheOverviewMetersTheKeyLastUsedOrChosen(t *testing.T) {
	t.Parallel()
	s, ctx := newSite(t), t.Context()
	pro := must(s.Plans.Get(ctx, system, "pro"))
	in := pro.Input()
	in.Limits = append(in.Limits, plans.Limit{Name: "each", Limit: 77, WindowSeconds: 30, Scope: plans.ScopeKey})
	must(s.Plans.Put(ctx, system, "pro", in))
	for _, name := range []string{"busy", "idle"} {
		must(s.Keys.Create(ctx, system, s.account("acme").ID, keys.Input{Name: name}))
	}
	s.post("acme", 1, 0, usage.Origin{Key: 1})
	require.NoError(t, s.Series.RollUp(ctx))
	s.Enforcer.Sync(ctx)

	owner := s.as(access.Partner, "acme")
	for query, name := range map[string]string{"": "busy", "?key=2": "idle", "/live?key=2": "idle", "?key=99": "busy", "?key=x": "busy"} {
		assert.Contains(t, owner.get("/portal/acme"+query).text(), "for the key “"+name+"” 77 left of 77", query)
	}
	assert.Contains(t, owner.get("/portal/acme").Body.String(), `data-refresh="/portal/acme/live?key=1"`)
}

func TestAPartnersDownloadOfAStatementHoldsNothingForStaff(t *testing.T) {
	t.Parallel()
	s, ctx := newSite(t), t.Context()
	must(s.Grants.Submit(ctx, system, s.account("acme").ID, grants.Input{Reason: private, ExtraUnits: 7, Price: new("12.34")}))
	must(s.Exports.SetCustomer(ctx, system, "acme", "cus_"+private))
	s.clock.Advance(35 * 24 * time.Hour)
	s.freeze()

	const path = "/portal/acme/statements/1"
	owner := s.as(access.Partner, "acme")
	assert.Contains(t, owner.get(path).Body.String(), path+"/download.xlsx")
	book := must(excelize.OpenReader(owner.get(path + "/download.xlsx").Body))
	defer book.Close()
	cells := fmt.Sprint(must(book.GetRows("Summary")), must(book.GetRows("Lines")), must(book.GetRows("Totals")))
	for _, text := range []string{owner.get(path + "/download.csv").Body.String(), cells} {
		assert.Contains(t, text, "12.34")
		assert.NotContains(t, text, private)
	}
}
