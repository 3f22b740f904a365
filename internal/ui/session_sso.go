package ui

import (
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/views"
)

const (
	ssoCookie = "headroom_sso"
	// ssoSeconds is how long a person may stay at the provider.
	ssoSeconds = 15 * 60
	// longestNext keeps the cookie within what browsers store.
	longestNext = 1000
)

// ssoBegin is reached by a link: the content security policy lets no form lead
// to another site, not even through a redirect.
func (h *handler) ssoBegin(c echo.Context) error {
	next := c.QueryParam("next")
	if len(next) > longestNext {
		next = ""
	}
	attempt, provider, err := h.SSO.Begin(c.Request().Context())
	if err != nil {
		return h.ssoFailed(c, next, err)
	}
	kept := url.Values{"state": {attempt.State}, "nonce": {attempt.Nonce}, "verifier": {attempt.Verifier}, "next": {next}}
	setCookie(c, ssoCookie, kept.Encode(), ssoSeconds)
	return c.Redirect(http.StatusSeeOther, provider)
}

func (h *handler) ssoFinish(c echo.Context) error {
	kept, _ := url.ParseQuery(cookie(c, ssoCookie)) // What is unreadable matches no state.
	setCookie(c, ssoCookie, "", -1)
	attempt := auth.Attempt{State: kept.Get("state"), Nonce: kept.Get("nonce"), Verifier: kept.Get("verifier")}
	session, err := h.SSO.Finish(c.Request().Context(), attempt, c.QueryParam("state"), c.QueryParam("code"))
	if err != nil {
		return h.ssoFailed(c, kept.Get("next"), err)
	}
	return h.enter(c, session, kept.Get("next"))
}

// ssoFailed says why on the sign-in page, where a password still works.
func (h *handler) ssoFailed(c echo.Context, next string, err error) error {
	failure := fault.From(err)
	if failure.Code == fault.Internal {
		return err
	}
	f := views.NewForm(url.Values{"next": {next}})
	f.Fail(failure)
	return h.render(c, int(failure.Code), views.SignIn(f, false, true))
}
