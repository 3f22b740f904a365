package ui

import "github.com/headroom/headroom/internal/access"

var accountArea = area{
	whoMay: map[string][]access.Role{
		"/accounts":                       staff,
		"/accounts/:slug":                 staff,
		"/today":                          staff,
		"/accounts/:slug/meters":          staff,
		"/accounts/:slug/usage":           staff,
		"/accounts/:slug/keys":            staff,
		"/accounts/:slug/members":         staff,
		"/accounts/:slug/what-if":         staff,
		"/accounts/:slug/timeline":        staff,
		"/accounts/:slug/settings":        managers,
		"/accounts/:slug/close":           managers,
		"/accounts/:slug/reopen":          managers,
		"/accounts/:slug/archive":         managers,
		"/accounts/-/new":                 managers,
		"/accounts/:slug/suspend":         managers,
		"/accounts/:slug/resume":          managers,
		"/accounts/:slug/plan":            managers,
		"/accounts/:slug/plan/:id/cancel": managers,
		"/accounts/:slug/keys/new":        managers,
		"/accounts/:slug/keys/adopt":      managers,
		"/keys/:id/edit":                  managers,
		"/keys/:id/rotate":                managers,
		"/keys/:id/revoke":                managers,
	},
}
