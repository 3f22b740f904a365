package api

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/imports"
	"github.com/headroom/headroom/internal/imports/movein"
)

func (s *server) routeImports() {
	route(s, operation{
		id: "endpoints.import", method: http.MethodPost, path: "/endpoints/import", needs: access.Administer,
		summary: "Add the missing operations of an OpenAPI document, in JSON or YAML", maxBytes: imports.MaxBytes, raw: true,
	}, func(ctx context.Context, actor access.Actor, in *upload) (imports.Result, error) {
		return s.importEndpoints(ctx, actor, in, s.Imports.ReadOpenAPI)
	})
	route(s, operation{
		id: "endpoints.import_csv", method: http.MethodPost, path: "/endpoints/import.csv", needs: access.Administer,
		summary: "Add and change endpoints from CSV with the columns method, path, cost and public", maxBytes: imports.MaxBytes, raw: true,
	}, func(ctx context.Context, actor access.Actor, in *upload) (imports.Result, error) {
		return s.importEndpoints(ctx, actor, in, s.Imports.ReadCSV)
	})
	routeCSV(s, operation{
		id: "endpoints.export_csv", path: "/endpoints/export.csv", needs: access.Read, summary: "Download endpoints as CSV",
	}, func(ctx context.Context, actor access.Actor, in *endpointSearch) ([]byte, error) {
		return s.Imports.ExportCSV(ctx, actor, in.Search)
	})
	route(s, operation{
		id: "accounts.move_in", method: http.MethodPost, path: "/move-in", needs: access.Administer,
		summary: "Add accounts with their existing keys and usage so far, from CSV", maxBytes: movein.MaxBytes, raw: true,
	}, s.moveIn)
	routeCSV(s, operation{
		id: "accounts.move_in_template", path: "/move-in/template.csv", needs: access.Administer, summary: "Download a file to start moving in from",
	}, func(context.Context, access.Actor, *struct{}) ([]byte, error) { return []byte(movein.Template), nil })
}

// upload is a request whose body is a file.
type upload struct {
	DryRun  bool `query:"dry_run" doc:"Check the file and say what would change, but change nothing."`
	RawBody []byte
}

func (s *server) importEndpoints(
	ctx context.Context, actor access.Actor, in *upload, read func(access.Actor, io.Reader) (imports.File, error),
) (imports.Result, error) {
	if err := s.Store.AllowPauses(ctx); err != nil {
		return imports.Result{}, err
	}
	file, err := read(actor, bytes.NewReader(in.RawBody))
	if err != nil {
		return imports.Result{}, err
	}
	return s.Imports.Import(ctx, actor, file, in.DryRun)
}

func (s *server) moveIn(ctx context.Context, actor access.Actor, in *upload) (movein.Result, error) {
	if err := s.Store.AllowPauses(ctx); err != nil {
		return movein.Result{}, err
	}
	file, err := s.MoveIn.Read(ctx, actor, bytes.NewReader(in.RawBody))
	if err != nil {
		return movein.Result{}, err
	}
	return s.MoveIn.Import(ctx, actor, file, in.DryRun)
}

type csvFile struct {
	ContentType string `header:"Content-Type"`
	Body        []byte
}

// routeCSV serves a GET whose reply is CSV that is small enough for memory.
func routeCSV[I any](s *server, op operation, handle func(context.Context, access.Actor, *I) ([]byte, error)) {
	op.method, op.status = http.MethodGet, http.StatusOK
	responses := register(s, op, func(ctx context.Context, actor access.Actor, in *I) (*csvFile, error) {
		file, err := handle(ctx, actor, in)
		return &csvFile{ContentType: "text/csv; charset=utf-8", Body: file}, err
	})
	responses["200"].Content = map[string]*huma.MediaType{"text/csv": {Schema: &huma.Schema{Type: huma.TypeString}}}
}
