package ui

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/portal"
	"github.com/headroom/headroom/internal/usage"
)

// units returns the rows of a file of usage, and the sum of their units.
func (r reply) units() (rows [][]string, sum int64) {
	r.by.t.Helper()
	require.Equal(r.by.t, http.StatusOK, r.Code, r.text())
	rows = must(csv.NewReader(r.Body).ReadAll())[1:]
	for _, row := range rows {
		sum += must(strconv.ParseInt(row[len(row)-5], 10, 64))
	}
	return rows, sum
}

func TestPortalUsageAddsUpInEveryZoneStepAndSplit(t *testing.T) {
	t.Parallel()
	s, ctx := newSite(t), t.Context()
	must(s.Accounts.Put(ctx, system, "india", accounts.Input{Name: new("India"), Plan: new("pro"), TimeZone: new("Asia/Kolkata")}))
	must(s.Keys.Create(ctx, system, s.account("acme").ID, keys.Input{Name: "=prod"}))
	for at, units := range map[string]int64{
		// Berlin's clocks go forward on 28 March, which starts at 23:00 UTC. Kolkata's starts at 18:30 UTC.
		"2027-03-27T18:20:00Z": 1, "2027-03-27T18:40:00Z": 2, "2027-03-27T23:10:00Z": 4, "2027-03-28T21:50:00Z": 8, "2027-03-28T22:10:00Z": 16,
		"2027-04-11T12:00:00Z": 32,
	} {
		s.clock.Set(must(time.Parse(time.RFC3339, at)))
		s.post("acme", units, 0, usage.Origin{Key: 1})
		s.post("india", units, 0, usage.Origin{})
	}
	s.clock.Set(time.Date(2027, 4, 12, 12, 0, 0, 0, time.UTC))
	require.NoError(t, s.Series.RollUp(ctx))
	v := s.as(access.Partner, "acme", "india")

	rows, sum := v.get("/portal/acme/usage.csv?from=2027-03-28&to=2027-03-28&step=hour").units()
	assert.Len(t, rows, 23)
	assert.EqualValues(t, 4+8, sum)
	rows, sum = v.get("/portal/india/usage.csv?from=2027-03-28&to=2027-03-28&step=hour").units()
	assert.Len(t, rows, 24)
	assert.Equal(t, "2027-03-28T00:00:00+05:30", rows[0][0])
	assert.EqualValues(t, 2+4, sum)

	march := "at=2027-03-20T00:00:00Z"
	for _, slug := range []string{"acme", "india"} {
		billed := must(s.Billing.Usage(ctx, system, new(s.account(slug)), time.Date(2027, 3, 20, 0, 0, 0, 0, time.UTC)))
		for _, split := range []string{"class", "key", "endpoint"} {
			for _, when := range []string{march + "&step=hour", march + "&step=day", "from=2027-03-20&to=2027-03-20&step=period"} {
				query := "?split=" + split + "&" + when
				_, sum := v.get("/portal/" + slug + "/usage.csv" + query).units()
				assert.Equal(t, billed.Units, sum, query)
				assert.Contains(t, v.get("/portal/"+slug+"/usage"+query).text(), "Units 31 31 included", query)
			}
		}
	}
	rows, _ = v.get("/portal/acme/usage.csv?split=key").units()
	assert.Equal(t, "'=prod", rows[0][1])
	assert.Contains(t, v.get("/portal/acme/usage").text(), "31 units before")
	assert.Contains(t, v.get("/portal/acme/usage?from=2027-03-29&to=2027-03-29").text(), "Against the range before +33% 12 units before")
	assert.Contains(t, v.get("/portal/acme/usage?from=2026-01-01&step=hour").text(), "too long to show by the hour")
	assert.Contains(t, v.get("/portal/acme/keys").text(), "24 hours ago")

	assert.Contains(t, v.get("/portal/acme/usage?from=2027-03-29&to=2027-03-28").problem("to"), "not be before")
	assert.Contains(t, v.get("/portal/acme/usage?from=2020-01-01").problem("to"), "three years")
	for _, page := range []string{"usage", "usage.csv", "refusals", "limits", "keys", "bursts", "team"} {
		for _, odd := range append(oddInputs, "2000-01-01", "2198-12-31") {
			for _, query := range []string{"from=%s&to=%[1]s&step=period", "from=%s&to=%[1]s", "at=%s&step=%[1]s", "q=%s&page=%[1]s&split=%[1]s"} {
				address := "/portal/acme/" + page + "?" + fmt.Sprintf(query, url.QueryEscape(odd))
				if strings.HasPrefix(query, "q=") || strings.Contains(page, "us") {
					assert.Less(t, v.get(address).Code, 500, address)
				}
			}
		}
	}
}

func TestPortalExplainsLimitsRefusalsAndOverage(t *testing.T) {
	t.Parallel()
	s, ctx := newSite(t), t.Context()
	report := must(s.Endpoints.Add(ctx, system, endpoints.Input{Method: "GET", Path: "/reports", Cost: new(int64(50))}))
	must(s.Endpoints.Add(ctx, system, endpoints.Input{Method: "GET", Path: "/beta"}))
	pro := must(s.Plans.Get(ctx, system, "pro"))
	in := pro.Input()
	in.Limits = append(in.Limits, plans.Limit{Name: "hourly", Limit: 5000, WindowSeconds: 3600})
	in.Overrides = []plans.Override{{Method: "GET", Path: "/reports", Cost: new(int64(20))}, {Method: "GET", Path: "/beta", Blocked: true}}
	must(s.Plans.Put(ctx, system, "pro", in))
	must(s.Portal.SetBrand(ctx, system, portal.BrandInput{APIURL: "https://api.example.com/"}))
	must(s.Keys.Create(ctx, system, s.account("acme").ID, keys.Input{Name: "prod"}))
	for range 5 {
		s.post("acme", 200, 0, usage.Origin{Key: 1})
		s.clock.Advance(24 * time.Hour)
	}
	s.post("acme", 0, 100, usage.Origin{Key: 1})
	s.post("acme", 0, 0, usage.Origin{Key: 1, Endpoint: report.ID, Outcome: usage.Refused, Reason: client.RateLimited, Limit: "burst"})
	require.NoError(t, s.Series.RollUp(ctx))
	v := s.as(access.Partner, "acme")

	limits := v.get("/portal/acme/limits").text()
	for _, words := range []string{
		"100 units per 10 seconds", "5,000 units per hour", "1,000 units per month", "/beta Not in your plan", "/reports 20 units",
		"curl -i -H 'X-API-Key: YOUR_KEY' https://api.example.com/reports", "1.3 units per second", "--retry 5 sleep 14.4",
		"quota lasts about 12 minutes",
	} {
		assert.Contains(t, limits, words)
	}
	assert.NotContains(t, v.get("/portal/acme/limits?q=report").text(), "/beta")

	refusals := v.get("/portal/acme/refusals").text()
	assert.Contains(t, refusals, "Pace them to 10 units per second")
	assert.Contains(t, refusals, "Over a longer run, “hourly” holds you to 1.3 units per second")
	assert.Contains(t, refusals, "GET /reports 1 call A call costs 20 units, so “burst” admits 5 at once")

	ahead := must(s.Insight.Outlook(ctx, system, new(s.account("acme")))).Forecast.Overage
	require.Greater(t, ahead, int64(100))
	assert.Contains(t, v.get("/portal/acme/live").text(), fmt.Sprintf("$1.00 for 100 units; forecast to reach $%d.%02d", ahead/100, ahead%100))
}

func TestOverviewTellsOfAComingPlanAndEnd(t *testing.T) {
	t.Parallel()
	s, ctx := newSite(t), t.Context()
	v := s.as(access.Partner, "acme")
	assert.NotContains(t, v.get("/portal/acme").text(), "plan changes to")
	must(s.Plans.Put(ctx, system, "small", plans.Input{Name: "Small", Quota: &plans.Quota{Units: 50}, Limits: []plans.Limit{
		{Name: "each", Limit: 5, WindowSeconds: 10, Scope: plans.ScopeKey}, {Name: "shadowed", Limit: 1, WindowSeconds: 1, Shadow: true},
	}}))
	must(s.Accounts.ChangePlan(ctx, system, "acme", accounts.PlanChangeInput{Plan: "small", Effective: accounts.EffectiveNextPeriod}))
	must(s.Store.Pool.Exec(ctx, "UPDATE accounts SET ends_at = '2027-12-01T12:00:00Z'"))
	text := v.get("/portal/acme").text()
	assert.Contains(t, text, "plan changes to Small. “each”: 5 units per 10 seconds for each key. Quota: 50 units per month. Beyond that, calls are refused. Price: Free.")
	assert.Contains(t, text, "This account ends on 1 Dec 2027")
}
