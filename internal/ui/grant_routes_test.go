package ui

import "github.com/headroom/headroom/internal/access"

var grantArea = area{
	whoMay: map[string][]access.Role{
		"/accounts/:slug/grants": managers,
		"/grants/:id/revoke":     managers,
	},
}
