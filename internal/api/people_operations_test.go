package api_test

var peopleArea = area{
	expectations: map[string]expectation{
		"GET /users":                          {staff, 200, ""},
		"POST /users":                         {managers, 201, `{"email":"new@example.com","name":"New","role":"partner","accounts":[{"account":"acme","role":"reader"}]}`},
		"GET /users/{id}":                     {staff, 200, ""},
		"POST /users/{id}/password-link":      {managers, 200, ""},
		"PATCH /users/{id}":                   {admins, 200, `{"name":"Renamed"}`},
		"DELETE /users/{id}":                  {admins, 200, ""},
		"GET /users/{id}/memberships":         {staff, 200, ""},
		"POST /users/{id}/memberships":        {managers, 200, `{"account":"acme","role":"reader"}`},
		"POST /users/{id}/memberships/revoke": {managers, 200, `{"account":"acme"}`},
		"GET /accounts/{slug}/members":        {staff, 200, ""},
		"GET /accounts/{slug}/timeline":       {staff, 200, ""},
		"GET /audit.csv":                      {admins, 200, ""},
		"GET /search":                         {staff, 200, ""},
		"GET /checklist":                      {admins, 200, ""},
		"GET /tokens":                         {admins, 200, ""},
		"POST /tokens":                        {admins, 201, `{"name":"ci","role":"service"}`},
		"POST /tokens/{id}/revoke":            {admins, 200, ""},
		"GET /audit":                          {admins, 200, ""},
	},
	subjects: []subject{
		{"DELETE /users/", "POST /users", `{"email":"gone@example.com","name":"Gone","role":"viewer"}`},
		{"/users/", "POST /users", `{"email":"old@example.com","name":"Old","role":"partner","accounts":[{"account":"acme","role":"owner"}]}`},
		{"/tokens/", "POST /tokens", `{"name":"old","role":"viewer"}`},
	},
}
