package ui

import (
	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/status"
	"github.com/headroom/headroom/views"
)

func (h *handler) routeStatus(g guards) {
	read := func(c echo.Context) (status.Status, error) {
		return status.Read(c.Request().Context(), h.Store, actor(c))
	}
	g.staff.get(views.StatusPath, of(read, func(c echo.Context, s status.Status) error { return h.show(c, views.StatusPage(s)) }))
	g.staff.get(views.StatusPath+"/live", of(read, func(c echo.Context, s status.Status) error { return h.show(c, views.LiveStatus(s)) }))
}
