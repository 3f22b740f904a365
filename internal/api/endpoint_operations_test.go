package api_test

var endpointArea = area{
	expectations: map[string]expectation{
		"GET /endpoints":               {staff, 200, ""},
		"PUT /endpoints":               {admins, 200, reportCosts},
		"POST /endpoints":              {admins, 201, `{"method":"GET","path":"/new"}`},
		"POST /endpoints/import":       {admins, 200, yamlSpec},
		"POST /endpoints/import.csv":   {admins, 200, "method,path,cost\nGET,/from-csv,3\n"},
		"GET /endpoints/export.csv":    {staff, 200, ""},
		"GET /endpoints/match":         {staff, 200, ""},
		"PATCH /endpoints":             {admins, 200, `{"search":"old","cost":5}`},
		"POST /move-in":                {admins, 200, "account,name,plan\nmoved,Moved,pro\n"},
		"GET /move-in/template.csv":    {admins, 200, ""},
		"PATCH /endpoints/{id}":        {admins, 200, `{"cost":7}`},
		"POST /endpoints/{id}/archive": {admins, 200, ""},
	},
	subjects: []subject{
		{"/endpoints/", "POST /endpoints", `{"method":"GET","path":"/old"}`},
	},
}
