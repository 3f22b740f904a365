package api_test

var peopleArea = area{
	expectations: map[string]expectation{
		"GET /users":                     {staff, 200, ""},
		"POST /users":                    {managers, 201, `{"email":"new@example.com","name":"New","role":"partner","accounts":[{"account":"acme","role":"reader"}]}`},
		"GET /users/{id}":                {staff, 200, ""},
		"POST /users/{id}/password-link": {managers, 200, ""},
		"GET /tokens":                    {admins, 200, ""},
		"POST /tokens":                   {admins, 201, `{"name":"ci","role":"service"}`},
		"POST /tokens/{id}/revoke":       {admins, 200, ""},
		"GET /audit":                     {admins, 200, ""},
	},
	subjects: []subject{
		{"/users/", "POST /users", `{"email":"old@example.com","name":"Old","role":"partner","accounts":[{"account":"acme","role":"owner"}]}`},
		{"/tokens/", "POST /tokens", `{"name":"old","role":"viewer"}`},
	},
}
