package ui

import (
	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/views"
)

func (h *handler) reconciliationShow(c echo.Context) error {
	latest, err := h.Reconcile.Latest(c.Request().Context(), actor(c))
	if err != nil {
		return err
	}
	return h.show(c, views.Reconciliation(latest))
}

func (h *handler) reconciliationLatest(c echo.Context) error {
	latest, err := h.Reconcile.Latest(c.Request().Context(), actor(c))
	if err != nil {
		return err
	}
	return h.show(c, views.ReconciliationLatest(latest))
}

func (h *handler) reconciliationStart(c echo.Context) error {
	if _, err := h.Reconcile.Request(c.Request().Context(), actor(c)); err != nil {
		return err
	}
	return done(c, views.ReconciliationPath, "Started a reconciliation.")
}
