package ui

import (
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth"
)

var peopleArea = area{
	whoMay: map[string][]access.Role{
		"/static/:file":                  nil,
		"/sign-in":                       nil,
		"/sign-out":                      nil,
		"/setup":                         nil,
		"/password":                      nil,
		"/demo":                          nil,
		"/":                              people,
		"/settings":                      staff,
		"/profile":                       people,
		"/search":                        staff,
		"/start":                         admins,
		"/start/status":                  admins,
		"/start/key":                     admins,
		"/people":                        staff,
		"/people/new":                    managers,
		"/people/:id":                    staff,
		"/people/:id/link":               managers,
		"/people/:id/memberships":        managers,
		"/people/:id/memberships/remove": managers,
		"/people/:id/edit":               admins,
		"/people/:id/deactivate":         admins,
		"/people/:id/reactivate":         admins,
		"/people/:id/erase":              admins,
		"/tokens":                        admins,
		"/tokens/new":                    admins,
		"/tokens/:id/revoke":             admins,
		"/audit":                         admins,
		"/audit.csv":                     admins,
		"/audit/:id":                     admins,
	},
	fill: func(s *site) {
		_, _, err := s.Auth.CreateUser(s.t.Context(), system, auth.NewUser{
			Email: "invited@example.com", Name: markup, Role: access.Partner, Accounts: []auth.Membership{{Account: "acme", Role: access.Reader}},
		})
		require.NoError(s.t, err)
		_, _, err = s.Auth.CreateToken(s.t.Context(), system, auth.NewToken{Name: markup, Role: access.Service})
		require.NoError(s.t, err)
	},
}
