package ui

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/static"
	"github.com/headroom/headroom/views"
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

	anyone := behind()
	anyone.form("/sign-in", h.signInForm, h.signIn)
	anyone.post("/sign-out", h.signOut)
	anyone.form(auth.SetupPath, h.setupForm, h.setup)
	anyone.form(auth.PasswordPath, h.passwordForm, h.passwordSet)
	anyone.get(auth.DemoPath, h.demoSignIn)

	behind(signedIn).get("/", start)

	partners := behind(signedIn, partnersOnly)
	partners.get("/dashboard", h.dashboardList)
	partners.get("/dashboard/:slug", of(h.account, h.dashboardShow))

	staff := behind(allow(access.Read))
	staff.get("/accounts", h.accountList)
	staff.get("/accounts/:slug", of(h.account, h.accountShow))
	staff.get("/plans", h.planList)
	staff.get("/plans/:slug", of(h.plan, h.planShow))
	staff.get("/endpoints", h.endpointList)
	staff.get("/billing", h.billingShow)
	staff.get("/billing.csv", h.billingCSV)

	managers := behind(allow(access.ManageAccounts))
	managers.form(views.NewAccountPath, h.accountNewForm, h.accountCreate)
	managers.form("/accounts/:slug/suspend", of(h.account, h.suspendForm), of(h.account, h.suspend))
	managers.form("/accounts/:slug/resume", of(h.account, h.resumeForm), of(h.account, h.resume))
	managers.form("/accounts/:slug/plan", of(h.account, h.planChangeForm), of(h.account, h.planChange))
	managers.post("/accounts/:slug/plan/:id/cancel", of(h.account, h.planChangeCancel))
	managers.form("/accounts/:slug/grants", of(h.account, h.grantNewForm), of(h.account, h.grantCreate))
	managers.form("/grants/:id/revoke", of(h.grant, h.grantRevokeForm), of(h.grant, h.grantRevoke))

	keyholders := behind(allow(access.ManageKeys))
	keyholders.form("/accounts/:slug/keys/new", of(h.account, h.keyNewForm), of(h.account, h.keyIssue))
	keyholders.form("/accounts/:slug/keys/adopt", of(h.account, h.keyAdoptForm), of(h.account, h.keyAdopt))
	keyholders.form("/keys/:id/edit", of(h.key, h.keyEditForm), of(h.key, h.keyEdit))
	keyholders.form("/keys/:id/rotate", of(h.key, h.keyRotateForm), of(h.key, h.keyRotate))
	keyholders.form("/keys/:id/revoke", of(h.key, h.keyRevokeForm), of(h.key, h.keyRevoke))

	admins := behind(allow(access.Administer))
	admins.form(views.NewPlanPath, h.planNewForm, h.planCreate)
	admins.form("/plans/:slug/edit", of(h.plan, h.planEditForm), of(h.plan, h.planEdit))
	admins.form("/plans/:slug/overrides", of(h.plan, h.overrideForm), of(h.plan, h.overrideSave))
	admins.form("/plans/:slug/overrides/:id/remove", of(h.plan, h.overrideRemoveForm), of(h.plan, h.overrideRemove))
	admins.form("/endpoints/new", h.endpointNewForm, h.endpointAdd)
	admins.form("/endpoints/default", h.defaultCostForm, h.defaultCostSet)
	admins.form("/endpoints/:id", of(h.endpoint, h.endpointEditForm), of(h.endpoint, h.endpointEdit))
	admins.form("/endpoints/:id/remove", of(h.endpoint, h.endpointRemoveForm), of(h.endpoint, h.endpointRemove))
	admins.get("/endpoints/import", h.importForm)
	e.POST("/endpoints/import", h.endpointImport, admins.guard...)
}
