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
	g.signedIn.get("/", start)
	g.staff.get("/settings", func(c echo.Context) error { return h.show(c, views.Settings()) })
}
