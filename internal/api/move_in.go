package api

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/imports/movein"
)

func (s *server) routeMoveIn() {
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
