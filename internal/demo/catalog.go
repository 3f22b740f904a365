package demo

import (
	"strings"

	"github.com/headroom/headroom/internal/plans"
)

// route is an endpoint of the made-up company, which sells parcel shipping.
type route struct {
	method, path string
	cost         int64
	// weight is how often partners call it, out of about 100.
	weight float64
	public bool
}

// uri returns a request that the route matches.
func (r route) uri() string { return strings.ReplaceAll(r.path, "{id}", "42") }

var (
	reportRoute = route{method: "GET", path: "/v1/reports/{id}", cost: 20, weight: 1.5}
	exportRoute = route{method: "POST", path: "/v1/exports", cost: 40, weight: 0.1}

	routes = []route{
		{method: "GET", path: "/health", public: true},
		{method: "GET", path: "/v1/shipments/{id}/tracking", cost: 1, weight: 38},
		{method: "GET", path: "/v1/shipments/{id}", cost: 1, weight: 20},
		{method: "GET", path: "/v1/shipments", cost: 2, weight: 9},
		{method: "POST", path: "/v1/shipments", cost: 5, weight: 7},
		{method: "DELETE", path: "/v1/shipments/{id}", cost: 2, weight: 0.5},
		{method: "GET", path: "/v1/labels/{id}.pdf", cost: 3, weight: 6},
		{method: "POST", path: "/v1/rates", cost: 4, weight: 9},
		{method: "POST", path: "/v1/addresses/validate", cost: 2, weight: 6},
		{method: "GET", path: "/v1/carriers", cost: 0, weight: 3},
		reportRoute,
		exportRoute,
	}
)

// The plans' slugs.
const (
	sandbox = "sandbox"
	starter = "starter"
	pro     = "pro"
	scale   = "scale"
)

type offer struct {
	slug string
	plans.Input
}

// offers returns the plans. The first limit of each is its shortest.
func offers() []offer {
	return []offer{
		{sandbox, plans.Input{
			Name:      "Sandbox",
			Limits:    []plans.Limit{{Name: "minute", Limit: 60, WindowSeconds: 60, Algorithm: plans.Fixed}},
			Quota:     &plans.Quota{Units: 25_000},
			Overrides: []plans.Override{{Method: exportRoute.method, Path: exportRoute.path, Blocked: true}},
		}},
		{starter, plans.Input{
			Name: "Starter",
			Limits: []plans.Limit{
				{Name: "burst", Limit: 50, WindowSeconds: 10},
				{Name: "hourly", Limit: 3000, WindowSeconds: 3600, Algorithm: plans.Fixed},
			},
			Quota: &plans.Quota{Units: 250_000},
			Price: &plans.Price{Currency: "USD", Base: "99.00"},
		}},
		{pro, plans.Input{
			Name: "Pro",
			Limits: []plans.Limit{
				{Name: "burst", Limit: 100, WindowSeconds: 10},
				{Name: "hourly", Limit: 10_000, WindowSeconds: 3600, Algorithm: plans.Log},
				{Name: "burst-trial", Limit: 60, WindowSeconds: 10, Shadow: true},
			},
			Quota: &plans.Quota{Units: 1_000_000, Overage: plans.Bill, OverageCeiling: new(int64(2_000_000))},
			Price: &plans.Price{Currency: "USD", Base: "499.00", OveragePerUnit: "0.0006"},
		}},
		{scale, plans.Input{
			Name: "Scale",
			Limits: []plans.Limit{
				{Name: "burst", Limit: 100, WindowSeconds: 1, Algorithm: plans.Bucket, Capacity: new(int64(1000))},
				{Name: "per-key", Limit: 3000, WindowSeconds: 60, Scope: plans.ScopeKey},
			},
			Quota: &plans.Quota{Units: 5_000_000, Overage: plans.Bill},
			Price: &plans.Price{Currency: "USD", Base: "1799.00", OverageTiers: []plans.Tier{
				{UpTo: new(int64(500_000)), PerUnit: "0.0004"}, {PerUnit: "0.0002"},
			}},
			Overrides: []plans.Override{{Method: reportRoute.method, Path: reportRoute.path, Cost: new(int64(10))}},
		}},
	}
}
