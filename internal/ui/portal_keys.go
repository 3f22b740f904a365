package ui

import (
	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/views"
)

func (h *handler) portalKeys(c echo.Context, p portalAccount) error {
	standing, err := h.Billing.Standing(c.Request().Context(), actor(c), &p.Account)
	if err != nil {
		return err
	}
	list, err := h.keyList(c, standing)
	if err != nil {
		return err
	}
	if list.Obstacle, err = h.Keys.Obstacle(c.Request().Context(), actor(c), p.ID); err != nil {
		return err
	}
	return h.show(c, views.PortalKeys(p.frame, list))
}

// ownKey finds only a key of the portal's account, though its reader may have others.
func (h *handler) ownKey(c echo.Context) (ownedKey, error) {
	k, err := h.key(c)
	if fault.Is(err, fault.NotFound) || err == nil && k.account.Slug != c.Param("slug") {
		return ownedKey{}, errNotFound
	}
	return k, err
}
