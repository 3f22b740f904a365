package ui

import "github.com/headroom/headroom/internal/access"

var peopleArea = area{
	whoMay: map[string][]access.Role{
		"/static/:file": nil,
		"/sign-in":      nil,
		"/sign-out":     nil,
		"/setup":        nil,
		"/password":     nil,
		"/demo":         nil,
		"/":             people,
		"/settings":     staff,
	},
}
