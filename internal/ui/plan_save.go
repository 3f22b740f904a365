package ui

import (
	"context"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/views"
)

func (h *handler) planNewForm(c echo.Context) error { return h.show(c, views.PlanNew(blank())) }

func (h *handler) planCreate(c echo.Context) error {
	f := posted(c)
	slug, in := f.slug(), planInput(f)
	in.Revision = new(int64(0))
	if err := h.planPut(c, f, slug, in); err != nil {
		return h.again(c, f, err, views.PlanNew(f.Form))
	}
	return done(c, views.PlanPath(slug), "Created the "+in.Name+" plan.")
}

func (h *handler) planEditForm(c echo.Context, plan plans.Plan) error {
	return h.show(c, views.PlanEdit(views.NewForm(planValues(plan)), plan))
}

func (h *handler) planEdit(c echo.Context, plan plans.Plan) error {
	f := posted(c)
	in := planInput(f)
	in.Overrides, in.Revision = plan.Overrides, new(f.whole("revision"))
	if err := h.planPut(c, f, plan.Slug, in); err != nil {
		return h.again(c, f, err, views.PlanEdit(f.Form, plan))
	}
	return done(c, views.PlanPath(plan.Slug), "Saved the "+in.Name+" plan.")
}

func (h *handler) planPut(c echo.Context, f form, slug string, in plans.Input) error {
	return f.submit(c, func(ctx context.Context, actor access.Actor) error {
		_, err := h.Plans.Put(ctx, actor, slug, in)
		return err
	})
}
