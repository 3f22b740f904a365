package api_test

var billingArea = area{
	expectations: map[string]expectation{
		"GET /reports/periods":        {staff, 200, ""},
		"GET /reports/periods/totals": {staff, 200, ""},
		"GET /reports/periods.csv":    {staff, 200, ""},
	},
}
