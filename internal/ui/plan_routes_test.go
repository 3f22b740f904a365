package ui

import "github.com/headroom/headroom/internal/access"

var planArea = area{
	whoMay: map[string][]access.Role{
		"/plans":                            staff,
		"/plans/:slug":                      staff,
		"/plans/-/new":                      admins,
		"/plans/-/advice":                   admins,
		"/plans/-/customise":                admins,
		"/plans/:slug/archive":              admins,
		"/plans/:slug/edit":                 admins,
		"/plans/:slug/overrides":            admins,
		"/plans/:slug/overrides/:id/remove": admins,
	},
}
