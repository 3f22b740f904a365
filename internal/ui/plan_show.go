package ui

import (
	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/views"
)

func (h *handler) planList(c echo.Context) error {
	archived := c.QueryParam("archived") != ""
	list, next, err := h.Plans.List(c.Request().Context(), actor(c), plans.Filter{Archived: archived, After: c.QueryParam("after"), Limit: pageSize})
	if err != nil {
		return err
	}
	return h.show(c, views.Plans(list, cursorPaging(c, "after", next), archived))
}

func (h *handler) plan(c echo.Context) (plans.Plan, error) {
	return h.Plans.Get(c.Request().Context(), actor(c), c.Param("slug"))
}

func (h *handler) planShow(c echo.Context, plan plans.Plan) error {
	ctx, page := c.Request().Context(), views.PlanPage{Plan: plan}
	backend, err := h.Plans.Backend(ctx, actor(c))
	if err != nil {
		return err
	}
	if page.Advice, err = h.Plans.Advise(ctx, actor(c), plan.Slug, plan.Input(), backend); err != nil {
		return err
	}
	if page.Shadows, err = h.Impact.Shadows(ctx, actor(c), plan); err != nil {
		return err
	}
	page.Overrides, page.Paging = numberedPage(c, plan.Overrides)
	return h.show(c, views.Plan(page))
}
