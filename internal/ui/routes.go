package ui

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/static"
)

// routes registers pages behind one guard.
type routes struct {
	e     *echo.Echo
	guard []echo.MiddlewareFunc
}

func (r routes) get(path string, show echo.HandlerFunc) {
	r.e.Match([]string{http.MethodGet, http.MethodHead}, path, show, r.guard...)
}

func (r routes) post(path string, act echo.HandlerFunc) { r.e.POST(path, parseForm(act), r.guard...) }

func (r routes) form(path string, show, act echo.HandlerFunc) {
	r.get(path, show)
	r.post(path, act)
}

// upload is post for a handler that reads a file from the body itself.
func (r routes) upload(path string, act echo.HandlerFunc) { r.e.POST(path, act, r.guard...) }

// guards holds the routes of each audience.
type guards struct {
	anyone, signedIn, staff, managers, keyholders, billers, admins routes
	// members and owners are for routes under /portal/:slug. Staff may read both.
	members, owners routes
}

// of gives a handler the record that the address names.
func of[T any](find func(echo.Context) (T, error), handle func(echo.Context, T) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		record, err := find(c)
		if err != nil {
			return err
		}
		return handle(c, record)
	}
}

func (h *handler) route(e *echo.Echo) {
	behind := func(guard ...echo.MiddlewareFunc) routes {
		return routes{e, append([]echo.MiddlewareFunc{h.identify}, guard...)}
	}
	e.GET(static.Prefix+":file", echo.WrapHandler(static.Handler()))
	e.RouteNotFound("/*", echo.NotFoundHandler, h.identify)

	g := guards{
		anyone: behind(), signedIn: behind(signedIn),
		staff: behind(allow(access.Read)), managers: behind(allow(access.ManageAccounts)),
		keyholders: behind(allow(access.ManageKeys)), billers: behind(allow(access.Bill)),
		admins: behind(allow(access.Administer)), members: behind(h.inPortal(access.Read)), owners: behind(h.inPortal(access.Represent)),
	}
	h.routePeople(g)
	h.routeAccounts(g)
	h.routeGrants(g)
	h.routeAlerts(g)
	h.routePlans(g)
	h.routeEndpoints(g)
	h.routeBilling(g)
	h.routePortal(g)
	h.routeStatus(g)
}
