package ui

import (
	"bytes"
	"image"
	"image/png"

	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/portal"
)

// askedID is the id of the full site's request for a burst. Requests share their ids with grants, so it can't be 1.
const askedID = "900"

var portalArea = area{
	whoMay: map[string][]access.Role{
		"/brand/accent.css":  nil,
		"/brand/logo.png":    nil,
		"/join":              nil,
		"/forgot-password":   nil,
		"/brand":             admins,
		"/brand/logo":        admins,
		"/brand/logo/remove": admins,

		"/portal":                              people,
		"/portal/:slug":                        members,
		"/portal/:slug/live":                   members,
		"/portal/:slug/usage":                  members,
		"/portal/:slug/usage.csv":              members,
		"/portal/:slug/refusals":               members,
		"/portal/:slug/limits":                 members,
		"/portal/:slug/keys":                   members,
		"/portal/:slug/keys/new":               owners,
		"/portal/:slug/keys/:id/edit":          owners,
		"/portal/:slug/keys/:id/rotate":        owners,
		"/portal/:slug/keys/:id/revoke":        owners,
		"/portal/:slug/bursts":                 members,
		"POST /portal/:slug/bursts":            owners,
		"/portal/:slug/bursts/:id/withdraw":    owners,
		"/portal/:slug/team":                   members,
		"POST /portal/:slug/team":              owners,
		"/portal/:slug/team/:id":               owners,
		"/portal/:slug/team/:id/remove":        owners,
		"/portal/:slug/invitations/:id/cancel": owners,
	},
	fill: func(s *site) {
		ctx, acme := s.t.Context(), s.account("acme")
		must(s.Portal.SetBrand(ctx, system, portal.BrandInput{Name: "<b>Brand</b>", Accent: "#0f766e"}))
		must(s.Portal.SetLogo(ctx, system, smallPNG()))
		founder, _, err := s.Auth.CreateUser(ctx, system, auth.NewUser{
			Email: "founder@example.com", Name: markup, Role: access.Partner, Accounts: []auth.Membership{{Account: "acme", Role: access.Owner}},
		})
		require.NoError(s.t, err)
		owner := access.Actor{UserID: founder.ID, Role: access.Partner, Accounts: map[int64]access.Membership{acme.ID: access.Owner}}
		must(s.Auth.Invite(ctx, owner, acme.ID, auth.NewInvitation{Email: "colleague@example.com", Role: access.Reader}))
		asked := must(s.Grants.Ask(ctx, owner, acme.ID, grants.Wish{Tier: "top-up", Reason: markup}))
		must(s.Store.Pool.Exec(ctx, "UPDATE grant_requests SET id = "+askedID+" WHERE id = $1", asked.ID))
	},
}

func smallPNG() []byte {
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, 4, 4))); err != nil {
		panic(err)
	}
	return file.Bytes()
}
