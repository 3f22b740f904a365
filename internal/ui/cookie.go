package ui

import (
	"net/http"

	"github.com/labstack/echo/v4"
)

// cookieName has, behind TLS, the prefix with which browsers let no other host
// of the domain set the cookie.
func cookieName(c echo.Context, name string) string {
	if c.Scheme() == "https" {
		return "__Host-" + name
	}
	return name
}

func cookie(c echo.Context, name string) string {
	found, err := c.Cookie(cookieName(c, name))
	if err != nil {
		return ""
	}
	return found.Value
}

// setCookie removes the cookie if seconds is negative.
func setCookie(c echo.Context, name, value string, seconds int) {
	c.SetCookie(&http.Cookie{ //nolint:gosec // Over plain HTTP, a browser would drop a Secure cookie.
		Name: cookieName(c, name), Value: value, Path: "/", MaxAge: seconds,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: c.Scheme() == "https",
	})
}
