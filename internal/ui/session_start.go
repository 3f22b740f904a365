package ui

import (
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/views"
)

func (h *handler) signInForm(c echo.Context) error {
	needsSetup, err := h.Auth.NeedsSetup(c.Request().Context())
	if err != nil {
		return err
	}
	return h.show(c, views.SignIn(views.NewForm(url.Values{"next": {c.QueryParam("next")}}), needsSetup, h.SSO != nil))
}

func (h *handler) signIn(c echo.Context) error {
	f := posted(c)
	session, err := h.Auth.SignIn(c.Request().Context(), auth.Credentials{
		Email: f.text("email"), Password: f.Values.Get("password"), Address: c.RealIP(),
	})
	if err != nil {
		return h.again(c, f, err, views.SignIn(f.Form, false, h.SSO != nil))
	}
	return h.enter(c, session, f.text("next"))
}

func (h *handler) signOut(c echo.Context) error {
	if err := h.Auth.SignOut(c.Request().Context(), cookie(c, sessionCookie)); err != nil {
		return err
	}
	setCookie(c, sessionCookie, "", -1)
	return c.Redirect(http.StatusSeeOther, "/sign-in")
}

func (h *handler) demoSignIn(c echo.Context) error {
	session, err := h.Auth.SignInDemo(c.Request().Context(), c.QueryParam(auth.LinkParameter))
	if err != nil {
		return err
	}
	return h.enter(c, session, "")
}

// linkForm carries a link's secret from its address into the form.
func linkForm(c echo.Context) *views.Form {
	return views.NewForm(url.Values{auth.LinkParameter: {c.QueryParam(auth.LinkParameter)}})
}

func (h *handler) setupForm(c echo.Context) error {
	if err := h.Auth.CheckSetupLink(c.Request().Context(), c.QueryParam(auth.LinkParameter)); err != nil {
		return err
	}
	return h.show(c, views.Setup(linkForm(c)))
}

func (h *handler) setup(c echo.Context) error {
	f := posted(c)
	session, err := h.Auth.Setup(c.Request().Context(), f.text(auth.LinkParameter), auth.FirstAdmin{
		Email: f.text("email"), Name: f.text("name"), Password: f.Values.Get("password"),
	})
	if err != nil {
		return h.again(c, f, err, views.Setup(f.Form))
	}
	return h.enter(c, session, "")
}
