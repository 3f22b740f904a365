package api

import (
	"context"
	"net/http"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/status"
)

func (s *server) routeStatus() {
	route(s, operation{
		id: "status.get", method: http.MethodGet, path: "/status", needs: access.Read,
		summary: "See the nodes, and how far the work in the background is behind",
	}, func(ctx context.Context, actor access.Actor, _ *struct{}) (status.Status, error) {
		return status.Read(ctx, s.Store, actor)
	})
}
