package ui

import (
	"github.com/headroom/headroom/internal/auth"
)

func (h *handler) routePeople(g guards) {
	g.anyone.form("/sign-in", h.signInForm, h.signIn)
	g.anyone.post("/sign-out", h.signOut)
	g.anyone.form(auth.SetupPath, h.setupForm, h.setup)
	g.anyone.form(auth.PasswordPath, h.passwordForm, h.passwordSet)
	g.anyone.get(auth.DemoPath, h.demoSignIn)
	g.signedIn.get("/", start)
}
