package api

import (
	"context"
	"net/http"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/insight/checklist"
)

func (s *server) routeChecklist() {
	route(s, operation{
		id: "checklist.get", method: http.MethodGet, path: "/checklist", needs: access.Administer,
		summary: "See which steps to the first metered call are done",
	}, func(ctx context.Context, actor access.Actor, _ *struct{}) (checklist.Progress, error) {
		return checklist.Read(ctx, s.Store.DB(ctx), actor)
	})
}
