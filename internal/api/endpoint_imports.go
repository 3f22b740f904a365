package api

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/imports"
	"github.com/headroom/headroom/internal/imports/movein"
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
		file, err := s.Imports.ExportCSV(ctx, actor, in.Search)
		if err == nil {
			_, err = w.Write(file)
		}
		return err
	})
	route(s, operation{
		id: "accounts.move_in", method: http.MethodPost, path: "/move-in", needs: access.Administer,
		summary: "Add accounts with their existing keys and usage so far, from CSV", maxBytes: movein.MaxBytes, raw: true,
	}, s.moveIn)
	routeCSV(s, operation{
		id: "accounts.move_in_template", method: http.MethodGet, path: "/move-in/template.csv", needs: access.Administer,
		summary: "Download a file to start moving in from",
	}, "move-in.csv", func(_ context.Context, _ access.Actor, _ *struct{}, w io.Writer) error {
		_, err := io.WriteString(w, movein.Template)
		return err
	})
}

// upload is a request whose body is a file.
type upload struct {
	DryRun  bool `query:"dry_run" doc:"Check the file and say what would change, but change nothing."`
	RawBody []byte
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

func (s *server) moveIn(ctx context.Context, actor access.Actor, in *upload) (movein.Result, error) {
	if err := change.AllowPauses(ctx, s.Store.DB(ctx)); err != nil {
		return movein.Result{}, err
	}
	file, err := s.MoveIn.Read(ctx, actor, bytes.NewReader(in.RawBody))
	if err != nil {
		return movein.Result{}, err
	}
	return s.MoveIn.Import(ctx, actor, file, in.DryRun)
}
