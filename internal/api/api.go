// Package api is the management API: a thin JSON face on the feature packages,
// which own validation, permissions and SQL.
//
// Every request goes the same way: the token is checked, then its role, then
// the body is read and checked against the operation's schema. A write runs in
// one transaction, which holds its Idempotency-Key too and commits only if the
// reply is a success. The reply is sent after the commit.
package api

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"github.com/headroom/headroom/internal/services"
)

// Prefix is the path under which the API is served.
const Prefix = "/api/v1"

// Config is what the API is a face on. Every field is required.
type Config struct {
	*services.Set
	Logger *slog.Logger
}

type server struct {
	Config
	huma huma.API
}

// New returns the handler of every path that starts with Prefix. It expects
// the path with the prefix still on.
func New(config Config) (http.Handler, error) {
	router := echo.New()
	s := &server{Config: config, huma: humaecho.NewV4WithGroup(router, router.Group(Prefix), humaConfig())}
	router.HTTPErrorHandler = s.routingFailed
	router.Use(privateReplies, middleware.RecoverWithConfig(middleware.RecoverConfig{
		DisableStackAll: true,
		LogErrorFunc: func(_ echo.Context, err error, stack []byte) error {
			return fmt.Errorf("panic: %w\n%s", err, stack)
		},
	}))

	s.routeEndpoints()
	s.routePlans()
	s.routeAccounts()
	s.routeMoveIn()
	s.routeKeys()
	s.routeGrants()
	s.routeAlerts()
	s.routeUsage()
	s.routeReports()
	s.routeStatements()
	s.routePeople()
	s.routeTokens()
	s.routeAudit()
	s.routeSearch()
	s.routeChecklist()
	s.routeStatus()
	s.routePortal()
	refineSchemas(s.huma.OpenAPI().Components.Schemas)

	document, err := json.Marshal(s.huma.OpenAPI())
	if err != nil {
		return nil, fmt.Errorf("describe the management API: %w", err)
	}
	router.GET(Prefix+"/openapi.json", func(c echo.Context) error { return c.JSONBlob(http.StatusOK, document) })
	return router, nil
}

// privateReplies keeps secrets out of caches, and users' text from being taken for a page.
func privateReplies(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		c.Response().Header().Set("Cache-Control", "no-store")
		c.Response().Header().Set("X-Content-Type-Options", "nosniff")
		return next(c)
	}
}
