package api_test

import "github.com/headroom/headroom/internal/access"

const grantLine = "POST /accounts/{slug}/grants"

var grantArea = area{
	expectations: map[string]expectation{
		"GET /accounts/{slug}/grants": {staff, 200, ""},
		grantLine:                     {managers, 201, `{"reason":"launch","extra_units":5}`},
		"GET /grants/{id}":            {staff, 200, ""},
		"POST /grants/{id}/revoke":    {managers, 200, ""},

		"GET /tiers":        {staff, 200, ""},
		"GET /tiers/{slug}": {staff, 200, ""},
		"PUT /tiers/{slug}": {admins, 200, `{"name":"Renamed","extra_units":5}`},

		"GET /grant-requests":               {staff, 200, ""},
		"GET /grant-requests/{id}":          {staff, 200, ""},
		"POST /grant-requests/{id}/approve": {admins, 200, ""},
		"POST /grant-requests/{id}/decline": {admins, 200, `{"note":"too much"}`},
		// The request is another manager's.
		"POST /grant-requests/{id}/withdraw": {admins, 200, ""},

		"GET /budgets":           {staff, 200, ""},
		"GET /budgets/{id}":      {staff, 200, ""},
		"PATCH /budgets/{id}":    {admins, 200, `{"units":5}`},
		"GET /budgets/default":   {staff, 200, ""},
		"PATCH /budgets/default": {admins, 200, `{"units":5}`},
	},
	subjects: []subject{
		{"/grants/", "POST /accounts/acme/grants", `{"reason":"old","extra_units":1}`},
		{"/budgets/", "POST /users", `{"email":"budgeted@example.com","name":"Budgeted","role":"manager"}`},
	},
	fill: func(f fixture) []string {
		pairs, manager := []string{"/tiers/{slug}", "/tiers/launch-day"}, f.as(access.Manager)
		for _, verb := range []string{"/approve", "/decline", "/withdraw", ""} {
			id := manager.must(202, "POST /accounts/acme/grants", `{"reason":"asked","tier":"launch-day"}`).text("id")
			pairs = append(pairs, "/grant-requests/{id}"+verb, "/grant-requests/"+id+verb)
		}
		return pairs
	},
}
