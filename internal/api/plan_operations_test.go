package api_test

var planArea = area{
	expectations: map[string]expectation{
		"GET /plans":                 {staff, 200, ""},
		"GET /plans/{slug}":          {staff, 200, ""},
		"PUT /plans/{slug}":          {admins, 200, proPlan},
		"POST /plans/{slug}/archive": {admins, 200, ""},
	},
}
