package ui

import (
	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/views"
)

func (h *handler) joinForm(c echo.Context) error {
	invitation, err := h.Auth.CheckInvitation(c.Request().Context(), c.QueryParam(auth.LinkParameter))
	if err != nil {
		return err
	}
	return h.show(c, views.Join(linkForm(c), invitation, invitation.IsFor(identity(c).User)))
}

func (h *handler) join(c echo.Context) error {
	ctx, f := c.Request().Context(), posted(c)
	secret, user := f.text(auth.LinkParameter), identity(c).User
	invitation, err := h.Auth.CheckInvitation(ctx, secret)
	if err != nil {
		return err
	}
	if invitation.IsFor(user) {
		if err := h.Auth.Accept(ctx, secret, user); err != nil {
			return h.again(c, f, err, views.Join(f.Form, invitation, true))
		}
		return done(c, views.PortalPath(invitation.Account), "You have joined "+invitation.AccountName+".")
	}
	session, err := h.Auth.Join(ctx, secret, auth.Joiner{Name: f.text("name"), Password: f.Values.Get("password"), Address: c.RealIP()})
	if err != nil {
		return h.again(c, f, err, views.Join(f.Form, invitation, false))
	}
	return h.enter(c, session, views.PortalPath(invitation.Account))
}
