package ui

import "github.com/headroom/headroom/internal/access"

var billingArea = area{
	whoMay: map[string][]access.Role{
		"/billing":        staff,
		"/billing/totals": staff,
		"/billing.csv":    staff,
	},
}
