package ui

import (
	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/views"
)

func (h *handler) profileShow(c echo.Context) error {
	return h.show(c, views.Profile(blank(), identity(c).User))
}

func (h *handler) passwordChange(c echo.Context) error {
	f, user := posted(c), identity(c).User
	current := auth.Credentials{Email: user.Email, Password: f.Values.Get("current_password"), Address: c.RealIP()}
	session, err := h.Auth.ChangePassword(c.Request().Context(), user.ID, current, f.Values.Get("password"))
	if err != nil {
		return h.again(c, f, err, views.Profile(f.Form, user))
	}
	keepSession(c, session)
	return done(c, views.ProfilePath, "Your password is changed. You are signed out everywhere else.")
}
