package ui

import (
	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/views"
)

func (h *handler) passwordForm(c echo.Context) error {
	user, err := h.Auth.CheckPasswordLink(c.Request().Context(), c.QueryParam(auth.LinkParameter))
	if err != nil {
		return err
	}
	return h.show(c, views.SetPassword(linkForm(c), user, h.SSO != nil))
}

func (h *handler) passwordSet(c echo.Context) error {
	ctx, f := c.Request().Context(), posted(c)
	user, err := h.Auth.CheckPasswordLink(ctx, f.text(auth.LinkParameter))
	if err != nil {
		return err
	}
	session, err := h.Auth.SetPassword(ctx, f.text(auth.LinkParameter), f.Values.Get("password"))
	if err != nil {
		return h.again(c, f, err, views.SetPassword(f.Form, user, h.SSO != nil))
	}
	return h.enter(c, session, "")
}

func (h *handler) forgotForm(c echo.Context) error {
	return h.show(c, views.Forgot(blank(), h.Mail.On()))
}

func (h *handler) forgot(c echo.Context) error {
	f := posted(c)
	if err := h.Letters.ForgotPassword(c.Request().Context(), f.text("email"), c.RealIP()); err != nil {
		return h.again(c, f, err, views.Forgot(f.Form, h.Mail.On()))
	}
	return done(c, "/sign-in", "If somebody signs in with that email, a link is on its way to it. It works for an hour.")
}
