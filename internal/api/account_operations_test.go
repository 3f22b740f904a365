package api_test

var accountArea = area{
	expectations: map[string]expectation{
		"GET /accounts":                                  {staff, 200, ""},
		"GET /today":                                     {staff, 200, ""},
		"GET /accounts/{slug}/forecast":                  {staff, 200, ""},
		"GET /accounts/{slug}/what-if":                   {staff, 200, ""},
		"GET /accounts/{slug}/meters":                    {staff, 200, ""},
		"GET /accounts/{slug}":                           {staff, 200, ""},
		"PUT /accounts/{slug}":                           {managers, 200, `{"name":"Renamed"}`},
		"POST /accounts/{slug}/archive":                  {managers, 200, ""},
		"GET /accounts/{slug}/periods":                   {staff, 200, ""},
		"GET /accounts/{slug}/plan-changes":              {staff, 200, ""},
		"POST /accounts/{slug}/plan-changes":             {managers, 201, `{"plan":"scale","effective":"now"}`},
		"POST /accounts/{slug}/plan-changes/{id}/cancel": {managers, 200, ""},
		"GET /accounts/{slug}/keys":                      {staff, 200, ""},
		"POST /accounts/{slug}/keys":                     {managers, 201, `{"name":"prod"}`},
		"GET /keys/{id}":                                 {staff, 200, ""},
		"PATCH /keys/{id}":                               {managers, 200, `{"cap":5}`},
		"POST /keys/{id}/rotate":                         {managers, 200, ""},
		"POST /keys/{id}/revoke":                         {managers, 200, ""},
		"GET /accounts/{slug}/usage":                     {staff, 200, ""},
		"POST /accounts/{slug}/usage":                    {managers, 201, `{"id":"job","units":5,"reason":"a batch job"}`},
		"GET /accounts/{slug}/usage/days":                {staff, 200, ""},
		"GET /accounts/{slug}/usage/hours":               {staff, 200, ""},
		"GET /accounts/{slug}/usage/breakdown":           {staff, 200, ""},
	},
	subjects: []subject{
		{"/plan-changes/", "POST /accounts/acme/plan-changes", `{"plan":"scale","effective":"next_period"}`},
		{"/keys/", "POST /accounts/acme/keys", `{"name":"old"}`},
	},
}
