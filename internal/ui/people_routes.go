package ui

import (
	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/views"
)

func (h *handler) routePeople(g guards) {
	g.anyone.form("/sign-in", h.signInForm, h.signIn)
	g.anyone.post("/sign-out", h.signOut)
	g.anyone.form(auth.SetupPath, h.setupForm, h.setup)
	g.anyone.form(auth.PasswordPath, h.passwordForm, h.passwordSet)
	g.anyone.get(auth.DemoPath, h.demoSignIn)
	if h.SSO != nil {
		g.anyone.get(auth.SSOPath, h.ssoBegin)
		g.anyone.get(auth.SSOCallbackPath, h.ssoFinish)
	}
	g.signedIn.get("/", h.start)
	g.signedIn.form(views.ProfilePath, h.profileShow, h.passwordChange)

	g.staff.get("/settings", func(c echo.Context) error { return h.show(c, views.Settings()) })
	g.staff.form("/search", h.searchShow, h.searchPosted)
	g.admins.get(views.ChecklistPath, h.checklistShow)
	g.admins.get(views.ChecklistPath+"/status", h.checklistStatus)
	g.admins.post(views.ChecklistPath+"/key", h.checklistKey)

	g.staff.get("/people", h.peopleList)
	g.managers.form("/people/new", h.inviteForm, h.invite)
	g.staff.get("/people/:id", of(h.person, h.personShow))
	g.managers.post("/people/:id/link", of(h.person, h.personLink))
	g.managers.post("/people/:id/memberships", of(h.person, h.membershipSet))
	g.managers.post("/people/:id/memberships/remove", of(h.person, h.membershipRemove))
	g.admins.form("/people/:id/edit", of(h.person, h.personForm(views.PersonEdit)), of(h.person, h.personEdit))
	g.admins.form("/people/:id/deactivate", of(h.person, h.personForm(views.PersonDeactivate)), of(h.person, h.personDeactivate))
	g.admins.post("/people/:id/reactivate", of(h.person, h.personReactivate))
	g.admins.form("/people/:id/erase", of(h.person, h.personForm(views.PersonErase)), of(h.person, h.personErase))

	g.admins.get("/tokens", h.tokenList)
	g.admins.form("/tokens/new", h.tokenForm, h.tokenCreate)
	g.admins.form("/tokens/:id/revoke", of(h.token, h.tokenRevokeForm), of(h.token, h.tokenRevoke))

	g.admins.get("/audit", h.auditList)
	g.admins.get("/audit.csv", h.auditCSV)
	g.admins.get("/audit/:id", h.auditShow)
}
