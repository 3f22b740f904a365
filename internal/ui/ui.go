// Package ui serves the staff console and the partner portal. Its handlers
// parse a form, call a service and redirect: the services hold the rules, and
// the views package the HTML.
package ui

import (
	"fmt"
	"log/slog"
	"net"
	"net/http"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/services"
)

// Config is what the pages are built on. Set and Logger are required.
type Config struct {
	*services.Set
	Logger *slog.Logger
	// Demo marks every page's data as made up.
	Demo bool
	// PublicURL starts the links that people pass on. Empty takes it from the request.
	PublicURL string
	// CheckURL and KeySources are those of the enforcement listener, for the first call.
	CheckURL, KeySources string
	// TrustedProxies are believed about who their client is. Anyone else could
	// name a new address for each guess at a password.
	TrustedProxies []*net.IPNet
	// SSO is nil without single sign-on.
	SSO *auth.SSO
}

type handler struct{ Config }

// New returns the handler of all pages and their assets. It answers any other
// address with its own 404 page.
func New(config Config) http.Handler { return (&handler{config}).router() }

func (h *handler) router() *echo.Echo {
	e := echo.New()
	e.HTTPErrorHandler = h.fail
	trusted := []echo.TrustOption{echo.TrustLoopback(false), echo.TrustPrivateNet(false), echo.TrustLinkLocal(false)}
	for _, network := range h.TrustedProxies {
		trusted = append(trusted, echo.TrustIPRange(network))
	}
	e.IPExtractor = echo.ExtractIPFromXFFHeader(trusted...)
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
