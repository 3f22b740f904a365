package ui

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"net/http"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/postgres"
	"github.com/headroom/headroom/views"
)

const noticeCookie = "headroom_notice"

var errNotFound = fault.New(fault.NotFound, "There is nothing at this address.")

func (h *handler) show(c echo.Context, page templ.Component) error {
	return h.render(c, http.StatusOK, page)
}

// render sends a whole page or none of it.
func (h *handler) render(c echo.Context, status int, page templ.Component) error {
	ctx := views.For(c.Request().Context(), h.viewer(c))
	var html bytes.Buffer
	if err := page.Render(ctx, &html); err != nil {
		return err
	}
	return c.HTMLBlob(status, html.Bytes())
}

// fail shows an error as a page. Its cause goes to the log only, with the
// route and not the address, which may hold a link's secret.
func (h *handler) fail(err error, c echo.Context) {
	if errors.Is(err, echo.ErrNotFound) {
		err = errNotFound
	}
	if c.Request().Context().Err() != nil {
		return
	}
	failure := fault.From(err)
	if failure.Code == fault.Internal {
		h.Logger.Error("page failed", "method", c.Request().Method, "route", c.Path(), "error", err)
		failure = fault.From(cmp.Or(postgres.Outage(err), err))
	}
	if !c.Response().Committed {
		// Only a client that has gone makes this fail.
		_ = h.render(c, int(failure.Code), views.Failure(int(failure.Code), failure.Message))
	}
}

// done ends a write: it leads to a page that says what was done.
func done(c echo.Context, to, notice string) error {
	const seconds = 60
	setCookie(c, noticeCookie, base64.RawURLEncoding.EncodeToString([]byte(notice)), seconds)
	return c.Redirect(http.StatusSeeOther, to)
}

func takeNotice(c echo.Context) string {
	value := cookie(c, noticeCookie)
	if value == "" {
		return ""
	}
	setCookie(c, noticeCookie, "", -1)
	text, _ := base64.RawURLEncoding.DecodeString(value)
	return string(text)
}
