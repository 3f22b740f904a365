package ui

import (
	"context"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/insight/impact"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/views"
)

func (h *handler) planNewForm(c echo.Context) error {
	return h.editorOpen(c, &editor{}, url.Values{})
}

func (h *handler) planCreate(c echo.Context) error {
	f := posted(c)
	return h.editorAct(c, &editor{save: h.planSaver(f.slug(), "Created")}, f)
}

func (h *handler) planSaver(slug, verb string) func(context.Context, access.Actor, plans.Input) (string, string, error) {
	return func(ctx context.Context, actor access.Actor, in plans.Input) (to, notice string, err error) {
		_, err = h.Plans.Put(ctx, actor, slug, in)
		return views.PlanPath(slug), verb + " the " + in.Name + " plan.", err
	}
}

func (h *handler) planEditor(plan plans.Plan) *editor {
	return &editor{
		PlanEditor: views.PlanEditor{Plan: &plan}, source: plan, save: h.planSaver(plan.Slug, "Saved"),
		assess: func(ctx context.Context, actor access.Actor, in plans.Input) (impact.Report, error) {
			return h.Impact.Assess(ctx, actor, plan.Slug, in)
		},
	}
}

func (h *handler) planEditForm(c echo.Context, plan plans.Plan) error {
	values := planValues(plan.Input())
	markBase(values, plan)
	return h.editorOpen(c, h.planEditor(plan), values)
}

func (h *handler) planEdit(c echo.Context, plan plans.Plan) error {
	f, e := posted(c), h.planEditor(plan)
	if f.whole("revision") != plan.Revision && !f.Failed() && !plan.Archived {
		e.Form, e.Overtaken = f.Form, new(mergePlan(f, plan))
		return h.editorShow(c, e, http.StatusConflict)
	}
	return h.editorAct(c, e, f)
}
