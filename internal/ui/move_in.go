package ui

import (
	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/imports/movein"
	"github.com/headroom/headroom/views"
)

func (h *handler) moveIn() importer[movein.File, movein.Result] {
	return importer[movein.File, movein.Result]{
		handler: h, path: "/move-in", after: "/accounts",
		read: h.MoveIn.Read, apply: h.MoveIn.Import, ask: views.MoveIn, preview: views.MoveInPreview, words: views.MoveInWords,
	}
}

func moveInTemplate(c echo.Context) error {
	return sendCSV(c, "headroom-move-in.csv", []byte(movein.Template))
}
