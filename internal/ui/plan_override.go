package ui

import (
	"context"
	"net/http"
	"net/url"
	"slices"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/insight/impact"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/views"
)

func findOverride(plan plans.Plan, endpointID int64) int {
	return slices.IndexFunc(plan.Overrides, func(o plans.Override) bool { return o.EndpointID == endpointID })
}

// overrideValues starts a form that notices if the plan is saved before it is sent.
func overrideValues(plan plans.Plan) *views.Form {
	return views.NewForm(url.Values{"revision": {revisionOf(plan)}})
}

func (h *handler) overrideForm(c echo.Context, plan plans.Plan) error {
	catalog, err := h.Endpoints.List(c.Request().Context(), actor(c))
	if err != nil {
		return err
	}
	f := overrideValues(plan)
	if i := findOverride(plan, parseID(c.QueryParam("endpoint"))); i >= 0 {
		o := plan.Overrides[i]
		f.Values.Set("overrides[0].method", o.Method)
		f.Values.Set("overrides[0].path", o.Path)
		f.Values.Set("overrides[0].cost", optionalNumber(o.Cost))
		f.Values.Set("overrides[0].blocked", checkbox(o.Blocked))
	}
	return h.show(c, views.OverrideEdit(f, plan, catalog.Endpoints, &views.OverrideStep{}))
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
	edit := overrideEdit{shape: shapeOf(given), with: []plans.Override{given}, notice: "Saved the override."}
	return h.overridePut(c, f, plan, &edit, views.OverrideEdit(f.Form, plan, catalog.Endpoints, &edit.step))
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
	return h.show(c, views.OverrideRemove(overrideValues(plan), plan, plan.Overrides[i], &views.OverrideStep{}))
}

func (h *handler) overrideRemove(c echo.Context, plan plans.Plan) error {
	const notice = "Removed the override."
	i := findOverride(plan, pathID(c))
	if i < 0 {
		return done(c, views.PlanPath(plan.Slug), notice)
	}
	f, edit := posted(c), overrideEdit{shape: shapeOf(plan.Overrides[i]), notice: notice}
	return h.overridePut(c, f, plan, &edit, views.OverrideRemove(f.Form, plan, plan.Overrides[i], &edit.step))
}

// overrideEdit puts one override, or none, in place of the one with that shape.
type overrideEdit struct {
	shape, notice string
	with          []plans.Override
	step          views.OverrideStep
}

// overridePut saves the edit, or fills in its step and shows the page again.
func (h *handler) overridePut(c echo.Context, f form, plan plans.Plan, edit *overrideEdit, page templ.Component) error {
	var held *plans.Override
	in := plan.Input()
	in.Overrides = edit.with
	for _, o := range plan.Overrides {
		if shapeOf(o) == edit.shape {
			held = &o
		} else {
			in.Overrides = append(in.Overrides, o)
		}
	}
	if f.whole("revision") != plan.Revision && !f.Failed() {
		f.Values.Set("revision", revisionOf(plan))
		edit.step.Changed = views.OverrideNow(held)
		return h.render(c, http.StatusConflict, page)
	}
	err := f.submit(c, func(ctx context.Context, actor access.Actor) (err error) {
		edit.step.Review, err = f.review(in, func() (impact.Report, error) { return h.Impact.Assess(ctx, actor, plan.Slug, in) })
		if err == nil && edit.step.Review == nil {
			_, err = h.Plans.Put(ctx, actor, plan.Slug, in)
		}
		return err
	})
	switch {
	case err != nil:
		return h.again(c, f, err, page)
	case edit.step.Review != nil:
		return h.show(c, page)
	default:
		return done(c, views.PlanPath(plan.Slug), edit.notice)
	}
}
