package ui

import (
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/views"
)

func findOverride(plan plans.Plan, endpointID int64) int {
	return slices.IndexFunc(plan.Overrides, func(o plans.Override) bool { return o.EndpointID == endpointID })
}

func (h *handler) overrideForm(c echo.Context, plan plans.Plan) error {
	catalog, err := h.Endpoints.List(c.Request().Context(), actor(c))
	if err != nil {
		return err
	}
	f := blank()
	if i := findOverride(plan, parseID(c.QueryParam("endpoint"))); i >= 0 {
		o := plan.Overrides[i]
		f.Values.Set("overrides[0].method", o.Method)
		f.Values.Set("overrides[0].path", o.Path)
		f.Values.Set("overrides[0].cost", optionalNumber(o.Cost))
		f.Values.Set("overrides[0].blocked", checkbox(o.Blocked))
	}
	return h.show(c, views.OverrideEdit(f, plan, catalog.Endpoints))
}

// overrideSave replaces the endpoint's override, if the plan has one.
func (h *handler) overrideSave(c echo.Context, plan plans.Plan) error {
	catalog, err := h.Endpoints.List(c.Request().Context(), actor(c))
	if err != nil {
		return err
	}
	f := posted(c)
	given := plans.Override{
		Method: f.text("overrides[0].method"), Path: f.text("overrides[0].path"),
		Cost: f.optionalWhole("overrides[0].cost"), Blocked: f.checked("overrides[0].blocked"),
	}
	in, replaced := plan.Input(), shapeOf(given)
	in.Overrides = append([]plans.Override{given}, slices.DeleteFunc(in.Overrides, func(o plans.Override) bool { return shapeOf(o) == replaced })...)
	if err := h.planPut(c, f, plan.Slug, in); err != nil {
		return h.again(c, f, err, views.OverrideEdit(f.Form, plan, catalog.Endpoints))
	}
	return done(c, views.PlanPath(plan.Slug), "Saved the override.")
}

// shapeOf is empty for a route that is not valid, which saving then reports.
func shapeOf(o plans.Override) string {
	shape, _ := endpoints.Route{Method: o.Method, Path: o.Path}.Shape()
	return shape
}

func (h *handler) overrideRemoveForm(c echo.Context, plan plans.Plan) error {
	i := findOverride(plan, pathID(c))
	if i < 0 {
		return errNotFound
	}
	return h.show(c, views.OverrideRemove(blank(), plan, plan.Overrides[i]))
}

func (h *handler) overrideRemove(c echo.Context, plan plans.Plan) error {
	if i := findOverride(plan, pathID(c)); i >= 0 {
		in := plan.Input()
		in.Overrides = slices.Delete(in.Overrides, i, i+1)
		if _, err := h.Plans.Put(c.Request().Context(), actor(c), plan.Slug, in); err != nil {
			return err
		}
	}
	return done(c, views.PlanPath(plan.Slug), "Removed the override.")
}
