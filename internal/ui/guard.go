package ui

import (
	"errors"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/fault"
)

const (
	contentPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	maxFormBytes = 64 << 10
)

// protect sets the headers of every reply, and refuses a write that another
// site's page asked for.
func protect() echo.MiddlewareFunc {
	origins := http.NewCrossOriginProtection()
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			header := c.Response().Header()
			header.Set("Content-Security-Policy", contentPolicy)
			header.Set("X-Content-Type-Options", "nosniff")
			header.Set("Referrer-Policy", "same-origin")
			header.Set("Cache-Control", "no-store")
			if origins.Check(c.Request()) != nil {
				return fault.New(fault.Forbidden, "This form was sent from another site, so nothing was changed.")
			}
			return next(c)
		}
	}
}

// signedIn sends whoever is signed out to sign in, and then back.
func signedIn(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if actor(c).Role != "" {
			return next(c)
		}
		to := "/sign-in"
		if r := c.Request(); r.Method == http.MethodGet && r.URL.Path != "/" {
			to += "?next=" + url.QueryEscape(r.URL.RequestURI())
		}
		return c.Redirect(http.StatusSeeOther, to)
	}
}

// allow keeps a page from roles without p. The services check again.
func allow(p access.Permission) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return signedIn(func(c echo.Context) error {
			if err := actor(c).Require(p); err != nil {
				return err
			}
			return next(c)
		})
	}
}

// parseForm reads a posted form, so that handlers find it in PostForm.
func parseForm(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r := c.Request()
		r.Body = http.MaxBytesReader(c.Response().Writer, r.Body, maxFormBytes)
		err := r.ParseForm()
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return fault.New(fault.TooLarge, "A form may hold at most %d KB.", maxFormBytes>>10)
		}
		if err != nil {
			return fault.New(fault.Invalid, "The form could not be read. Go back and send it again.")
		}
		return next(c)
	}
}
