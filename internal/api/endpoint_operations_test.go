package api_test

var endpointArea = area{
	expectations: map[string]expectation{
		"GET /endpoints":               {staff, 200, ""},
		"PUT /endpoints":               {admins, 200, reportCosts},
		"POST /endpoints":              {admins, 201, `{"method":"GET","path":"/new"}`},
		"POST /endpoints/import":       {admins, 200, yamlSpec},
		"PATCH /endpoints/{id}":        {admins, 200, `{"cost":7}`},
		"POST /endpoints/{id}/archive": {admins, 200, ""},
	},
	subjects: []subject{
		{"/endpoints/", "POST /endpoints", `{"method":"GET","path":"/old"}`},
	},
}
