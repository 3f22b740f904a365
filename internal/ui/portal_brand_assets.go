package ui

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/portal"
)

func keepForEver(c echo.Context) {
	c.Response().Header().Set("Cache-Control", "public, max-age=31536000, immutable")
}

// accentSheet depends on its address alone. It is a file because the content
// policy allows no style within a page.
func accentSheet(c echo.Context) error {
	var sheet string
	if colour, ok := portal.ParseColour(c.QueryParam("colour")); ok {
		sheet = portal.AccentSheet(colour)
		keepForEver(c)
	}
	return c.Blob(http.StatusOK, "text/css; charset=utf-8", []byte(sheet))
}

func (h *handler) logo(c echo.Context) error {
	file, version, err := h.Portal.Logo(c.Request().Context())
	if err != nil {
		return err
	}
	if c.QueryParam("v") == version {
		keepForEver(c)
	}
	return c.Blob(http.StatusOK, "image/png", file)
}
