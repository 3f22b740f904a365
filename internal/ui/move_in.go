package ui

import (
	"io"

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

func (h *handler) moveInTemplate(c echo.Context) error {
	return h.streamCSV(c, "headroom-move-in.csv", func(file io.Writer) error {
		_, err := io.WriteString(file, movein.Template)
		return err
	})
}
