package api_test

// onePixel is a PNG file in base64.
const onePixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="

var portalArea = area{
	expectations: map[string]expectation{
		"GET /brand":                           {staff, 200, ""},
		"PUT /brand":                           {admins, 200, `{"name":"Example API","accent":"#0f766e"}`},
		"PUT /brand/logo":                      {admins, 200, `{"logo":"` + onePixel + `"}`},
		"POST /accounts/{slug}/grant-requests": {managers, 201, `{"tier":"launch-day","reason":"launch"}`},
		"GET /accounts/{slug}/costs":           {staff, 200, ""},
		"GET /accounts/{slug}/usage.csv":       {staff, 200, ""},

		"GET /accounts/{slug}/invitations":              {managers, 200, ""},
		"POST /accounts/{slug}/invitations":             {managers, 201, `{"email":"invited@example.com","role":"reader"}`},
		"POST /accounts/{slug}/invitations/{id}/cancel": {managers, 200, ""},
	},
	subjects: []subject{{"/invitations/", "POST /accounts/acme/invitations", `{"email":"uninvited@example.com","role":"owner"}`}},
}
