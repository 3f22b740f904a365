package ui

import "github.com/headroom/headroom/views"

func (h *handler) routePortal(g guards) {
	g.anyone.get(views.AccentPath, accentSheet)
	g.anyone.get(views.LogoPath, h.logo)
}
