package ui

import "github.com/headroom/headroom/internal/access"

var endpointArea = area{
	whoMay: map[string][]access.Role{
		"/endpoints":                    staff,
		"/endpoints/new":                admins,
		"/endpoints/default":            admins,
		"/endpoints/import":             admins,
		"/endpoints/import/confirm":     admins,
		"/endpoints/import-csv":         admins,
		"/endpoints/import-csv/confirm": admins,
		"/endpoints/bulk":               admins,
		"/move-in":                      admins,
		"/move-in/confirm":              admins,
		"/move-in/template.csv":         admins,
		"/endpoints/export.csv":         staff,
		"/endpoints/:id":                admins,
		"/endpoints/:id/remove":         admins,
	},
}
