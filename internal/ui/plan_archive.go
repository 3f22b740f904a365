package ui

import (
	"context"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/views"
)

func (h *handler) planArchiveForm(c echo.Context, plan plans.Plan) error {
	return h.show(c, views.PlanArchive(blank(), plan))
}

func (h *handler) planArchive(c echo.Context, plan plans.Plan) error {
	f := posted(c)
	if !f.checked("final") {
		f.Problems = append(f.Problems, "Tick the box to archive the plan.")
	}
	err := f.submit(c, func(ctx context.Context, actor access.Actor) error {
		_, err := h.Plans.Archive(ctx, actor, plan.Slug)
		return err
	})
	if err != nil {
		return h.again(c, f, err, views.PlanArchive(f.Form, plan))
	}
	return done(c, "/plans", "Archived the "+plan.Name+" plan.")
}
