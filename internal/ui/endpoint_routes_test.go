package ui

import "github.com/headroom/headroom/internal/access"

var endpointArea = area{
	whoMay: map[string][]access.Role{
		"/endpoints":            staff,
		"/endpoints/new":        admins,
		"/endpoints/default":    admins,
		"/endpoints/import":     admins,
		"/endpoints/:id":        admins,
		"/endpoints/:id/remove": admins,
	},
}
