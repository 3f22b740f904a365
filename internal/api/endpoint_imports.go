package api

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/imports"
)

func (s *server) routeImports() {
	route(s, operation{
		id: "endpoints.import", method: http.MethodPost, path: "/endpoints/import", needs: access.Administer,
		summary: "Add the missing operations of an OpenAPI document, in JSON or YAML", maxBytes: imports.MaxBytes, raw: true,
	}, func(ctx context.Context, actor access.Actor, in *upload) (endpointsImported, error) {
		return s.importEndpoints(ctx, actor, in, s.Imports.ReadOpenAPI)
	})
	route(s, operation{
		id: "endpoints.import_csv", method: http.MethodPost, path: "/endpoints/import.csv", needs: access.Administer,
		summary: "Add and change endpoints from CSV with the columns method, path, cost and public", maxBytes: imports.MaxBytes, raw: true,
	}, func(ctx context.Context, actor access.Actor, in *upload) (endpointsImported, error) {
		return s.importEndpoints(ctx, actor, in, s.Imports.ReadCSV)
	})
	routeCSV(s, operation{
		id: "endpoints.export_csv", method: http.MethodGet, path: "/endpoints/export.csv", needs: access.Read,
		summary: "Download endpoints as CSV",
	}, "endpoints.csv", func(ctx context.Context, actor access.Actor, in *endpointSearch, w io.Writer) error {
		return s.Imports.WriteCSV(ctx, actor, in.Search, w)
	})
}

type endpointsImported struct {
	imports.Result
	Warned
}

func (s *server) importEndpoints(
	ctx context.Context, actor access.Actor, in *upload, read func(access.Actor, io.Reader) (imports.File, error),
) (endpointsImported, error) {
	if err := change.AllowPauses(ctx, s.Store.DB(ctx)); err != nil {
		return endpointsImported{}, err
	}
	file, err := read(actor, bytes.NewReader(in.RawBody))
	if err != nil {
		return endpointsImported{}, err
	}
	result, err := s.Imports.Import(ctx, actor, file, in.DryRun)
	warned, err := s.warned(ctx, actor, err)
	return endpointsImported{result, warned}, err
}
