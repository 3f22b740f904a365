package api_test

var grantArea = area{
	expectations: map[string]expectation{
		"GET /accounts/{slug}/grants":  {staff, 200, ""},
		"POST /accounts/{slug}/grants": {managers, 201, `{"reason":"launch","extra_units":5}`},
		"GET /grants/{id}":             {staff, 200, ""},
		"POST /grants/{id}/revoke":     {managers, 200, ""},
	},
	subjects: []subject{
		{"/grants/", "POST /accounts/acme/grants", `{"reason":"old","extra_units":1}`},
	},
}
