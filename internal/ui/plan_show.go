package ui

import (
	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/views"
)

func (h *handler) planList(c echo.Context) error {
	list, next, err := h.Plans.List(c.Request().Context(), actor(c), plans.Filter{After: c.QueryParam("after"), Limit: pageSize})
	if err != nil {
		return err
	}
	return h.show(c, views.Plans(list, cursorPaging(c, "after", next)))
}

func (h *handler) plan(c echo.Context) (plans.Plan, error) {
	return h.Plans.Get(c.Request().Context(), actor(c), c.Param("slug"))
}

func (h *handler) planShow(c echo.Context, plan plans.Plan) error {
	catalog, err := h.Endpoints.List(c.Request().Context(), actor(c))
	if err != nil {
		return err
	}
	page := views.PlanPage{Plan: plan, Warnings: messages(plans.Warnings(plan, catalog))}
	page.Overrides, page.Paging = numberedPage(c, plan.Overrides)
	return h.show(c, views.Plan(page))
}

func messages(warnings []plans.Warning) []string {
	texts := make([]string, len(warnings))
	for i, warning := range warnings {
		texts[i] = warning.Message
	}
	return texts
}
