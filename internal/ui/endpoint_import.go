package ui

import (
	"context"
	"io"

	"github.com/a-h/templ"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/imports"
	"github.com/headroom/headroom/views"
)

type endpointImporter = importer[imports.File, imports.Result]

func (h *handler) openAPIImport() endpointImporter {
	return h.endpointImport("/endpoints/import", h.Imports.ReadOpenAPI, views.EndpointImport)
}

func (h *handler) endpointCSVImport() endpointImporter {
	return h.endpointImport("/endpoints/import-csv", h.Imports.ReadCSV, views.EndpointImportCSV)
}

func (h *handler) endpointImport(
	path string, read func(access.Actor, io.Reader) (imports.File, error), ask func(views.Upload) templ.Component,
) endpointImporter {
	return endpointImporter{
		handler: h, path: path, after: endpointsPath,
		read:  func(_ context.Context, actor access.Actor, r io.Reader) (imports.File, error) { return read(actor, r) },
		apply: h.Imports.Import, ask: ask, preview: views.EndpointPreview, words: views.ImportWords,
	}
}
