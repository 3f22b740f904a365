package api_test

var statusArea = area{expectations: map[string]expectation{"GET /status": {staff, 200, ""}}}
