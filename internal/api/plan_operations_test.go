package api_test

const customPlan = `{"slug":"acme-deal","name":"Acme's deal"}`

var planArea = area{
	expectations: map[string]expectation{
		"GET /plans":                 {staff, 200, ""},
		"GET /plans/{slug}":          {staff, 200, ""},
		"PUT /plans/{slug}":          {admins, 200, proPlan},
		"POST /plans/{slug}/archive": {admins, 200, ""},

		"GET /plans/{slug}/advice":  {staff, 200, ""},
		"GET /plans/{slug}/shadows": {staff, 200, ""},
		"POST /plans/{slug}/impact": {staff, 200, proPlan},
		"POST /plan-advice":         {staff, 200, proPlan},
		"POST /plan-proposal":       {staff, 200, `{"backend_capacity":200,"quota":{"units":1000000}}`},
		"GET /backend":              {staff, 200, ""},
		"PUT /backend":              {admins, 200, `{"backend_capacity":200}`},

		"GET /accounts/{slug}/custom-plan":         {admins, 200, ""},
		"POST /accounts/{slug}/custom-plan":        {admins, 201, customPlan},
		"POST /accounts/{slug}/custom-plan/impact": {staff, 200, `{"slug":"other-deal","name":"Other deal"}`},
	},
	audited: map[string]int{
		"POST /plans/{slug}/impact": 0, "POST /plan-advice": 0, "POST /plan-proposal": 0,
		"POST /accounts/{slug}/custom-plan/impact": 0, "POST /accounts/{slug}/custom-plan": 2,
	},
}
