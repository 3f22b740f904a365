// Package ui serves the staff console and the partner dashboard. Its handlers
// parse a form, call a service and redirect: the services hold the rules, and
// the views package the HTML.
package ui

import (
	"fmt"
	"log/slog"
	"net/http"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/imports"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage/series"
)

// Config is what the pages are built on. All of it is required.
type Config struct {
	Store  *change.Store
	Logger *slog.Logger
	// Demo marks every page's data as made up.
	Demo bool

	Auth      *auth.Service
	Accounts  *accounts.Service
	Plans     *plans.Service
	Endpoints *endpoints.Service
	Imports   *imports.Service
	Keys      *keys.Service
	Grants    *grants.Service
	Series    *series.Service
	Billing   *billing.Service
}

type handler struct{ Config }

// New returns the handler of all pages and their assets. It answers any other
// address with its own 404 page.
func New(config Config) http.Handler { return (&handler{config}).router() }

func (h *handler) router() *echo.Echo {
	e := echo.New()
	e.HTTPErrorHandler = h.fail
	// Only a proxy on this machine is believed about who its client is. Anyone
	// else could name a new address for each guess at a password.
	e.IPExtractor = echo.ExtractIPFromXFFHeader(echo.TrustPrivateNet(false), echo.TrustLinkLocal(false))
	// Anyone is believed about the scheme: a false claim only makes their own cookies stricter.
	e.SchemeExtractor = echo.LegacySchemeExtractor()
	e.Pre(middleware.RemoveTrailingSlash())
	e.Use(middleware.RecoverWithConfig(middleware.RecoverConfig{
		DisableStackAll: true,
		LogErrorFunc:    func(_ echo.Context, err error, stack []byte) error { return fmt.Errorf("panic: %w\n%s", err, stack) },
	}), protect())
	h.route(e)
	return e
}
