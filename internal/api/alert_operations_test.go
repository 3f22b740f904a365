package api_test

const webhookBody = `{"url":"https://hooks.example.com/usage","events":["quota.threshold"]}`

var alertArea = area{
	expectations: map[string]expectation{
		"GET /accounts/{slug}/alert-thresholds":        {staff, 200, ""},
		"PATCH /accounts/{slug}/alert-thresholds":      {managers, 200, `{"thresholds":[50,100]}`},
		"GET /accounts/{slug}/alert-recipients":        {staff, 200, ""},
		"PATCH /accounts/{slug}/alert-recipients/{id}": {managers, 200, `{"events":["key.expiring"]}`},

		"GET /accounts/{slug}/webhooks":  {staff, 200, ""},
		"POST /accounts/{slug}/webhooks": {managers, 201, webhookBody},
		"GET /webhooks":                  {admins, 200, ""},
		"POST /webhooks":                 {admins, 201, webhookBody},
		"PATCH /webhooks/{id}":           {managers, 200, `{"enabled":false}`},
		"POST /webhooks/{id}/rotate":     {managers, 200, ""},
		"POST /webhooks/{id}/test":       {managers, 202, ""},
		"POST /webhooks/{id}/remove":     {managers, 200, ""},

		"GET /accounts/{slug}/deliveries": {staff, 200, ""},
		"GET /deliveries":                 {admins, 200, ""},
		"POST /deliveries/{id}/redeliver": {managers, 202, ""},
	},
	fill: func(f fixture) []string {
		add := func() string {
			return "/webhooks/" + f.must(201, "POST /accounts/acme/webhooks", webhookBody).text("id")
		}
		kept := add()
		member := f.must(201, "POST /users", `{"email":"alerted@example.com","name":"Alerted","role":"partner","accounts":[{"account":"acme","role":"reader"}]}`)
		return []string{
			"/webhooks/{id}/remove", add() + "/remove", "/webhooks/{id}", kept,
			"/deliveries/{id}", "/deliveries/" + f.must(202, "POST "+kept+"/test", "").text("id"),
			"/alert-recipients/{id}", "/alert-recipients/" + member.text("id"),
		}
	},
}
