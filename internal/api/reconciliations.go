package api

import (
	"context"
	"net/http"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/billing/reconcile"
)

func (s *server) routeReconciliations() {
	route(s, operation{
		id: "reconciliations.request", method: http.MethodPost, path: "/reconciliations", needs: access.Bill, status: http.StatusAccepted,
		summary: "Start a reconciliation, or get the one that is under way",
	}, func(ctx context.Context, actor access.Actor, _ *struct{ Body *empty }) (reconcile.Run, error) {
		return s.Reconcile.Request(ctx, actor)
	})
	route(s, operation{
		id: "reconciliations.latest", method: http.MethodGet, path: "/reconciliations/latest", needs: access.Read,
		summary: "Read the last reconciliation, and the one that is under way",
	}, func(ctx context.Context, actor access.Actor, _ *struct{}) (reconcile.Latest, error) {
		return s.Reconcile.Latest(ctx, actor)
	})
	route(s, operation{
		id: "reconciliations.get", method: http.MethodGet, path: "/reconciliations/{id}", needs: access.Read,
		summary: "Read a reconciliation of the last 90 days",
	}, func(ctx context.Context, actor access.Actor, in *ByID) (reconcile.Run, error) {
		return s.Reconcile.Get(ctx, actor, in.id)
	})
}
