package ui

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/insight/impact"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/views"
)

// editor is the plan editor, as creating, editing and customising share it.
type editor struct {
	views.PlanEditor
	// source is the plan whose overrides the draft keeps. It is zero for a new plan.
	source plans.Plan
	// assess is nil where a plan has no accounts to hurt.
	assess func(ctx context.Context, actor access.Actor, in plans.Input) (impact.Report, error)
	// save returns where to go next, and what to say there.
	save func(ctx context.Context, actor access.Actor, in plans.Input) (to, notice string, err error)
}

// editorOpen shows the editor with the given values and the remembered backend capacity.
func (h *handler) editorOpen(c echo.Context, e *editor, values url.Values) error {
	backend, err := h.Plans.Backend(c.Request().Context(), actor(c))
	if err != nil {
		return err
	}
	values.Set("backend_capacity", optionalNumber(backend.Capacity))
	values.Set(views.CapacityWasField, values.Get("backend_capacity"))
	e.Form = views.NewForm(values)
	return h.editorShow(c, e, http.StatusOK)
}

func (h *handler) editorAdvise(c echo.Context, e *editor) (err error) {
	e.Source = e.source.Slug
	e.Advisor, err = h.advise(c, e.Form.Values, e.source)
	return err
}

func (h *handler) editorShow(c echo.Context, e *editor, status int) error {
	if err := h.editorAdvise(c, e); err != nil {
		return err
	}
	return h.render(c, status, views.PlanEditorPage(&e.PlanEditor))
}

// editorAct does what the button that was pressed asks for.
func (h *handler) editorAct(c echo.Context, e *editor, f form) error {
	e.Form = f.Form
	var err error
	switch f.text(views.ActionField) {
	case views.Advise:
	case views.Propose:
		err = h.propose(c, f)
		e.Proposed = err == nil
	default:
		var to, notice string
		if to, notice, err = h.editorSave(c, e, f); err == nil && e.Review == nil {
			return done(c, to, notice)
		}
	}
	if err == nil {
		return h.editorShow(c, e, http.StatusOK)
	}
	if err := h.editorAdvise(c, e); err != nil {
		return err
	}
	return h.again(c, f, err, views.PlanEditorPage(&e.PlanEditor))
}

// editorSave saves the plan and the backend capacity, unless it sets a review.
func (h *handler) editorSave(c echo.Context, e *editor, f form) (to, notice string, err error) {
	in, backend := planInput(f), plans.Backend{Capacity: f.optionalWhole("backend_capacity")}
	in.Overrides, in.Revision = e.source.Overrides, &e.source.Revision
	err = f.submit(c, func(ctx context.Context, actor access.Actor) (err error) {
		if e.assess != nil {
			e.Review, err = f.review(in, func() (impact.Report, error) { return e.assess(ctx, actor, in) })
			if err != nil || e.Review != nil {
				return err
			}
		}
		return h.Store.Do(ctx, actor, func(ctx context.Context, _ *change.Tx) (err error) {
			// A capacity that was left alone must not undo another admin's.
			if f.text("backend_capacity") != f.text(views.CapacityWasField) {
				if err := h.Plans.SetBackend(ctx, actor, backend); err != nil {
					return err
				}
			}
			to, notice, err = e.save(ctx, actor, in)
			return err
		})
	})
	return to, notice, err
}

// review returns what to show before saving the input, or nil if it hurts nobody
// or exactly this input was confirmed.
func (f form) review(in plans.Input, assess func() (impact.Report, error)) (*views.PlanReview, error) {
	encoded, err := json.Marshal(in)
	if err != nil {
		return nil, err
	}
	review := &views.PlanReview{Digest: fmt.Sprintf("%x", sha256.Sum256(encoded))}
	if f.text(views.ConfirmField) != review.Digest {
		if review.Report, err = assess(); err != nil {
			return nil, err
		}
	}
	if review.Harmless() {
		review = nil
	}
	return review, nil
}

// propose puts a window pair in place of the form's limits.
func (h *handler) propose(c echo.Context, f form) error {
	if f.text("quota.units") == "" {
		f.Reject("quota.units", "is needed to propose limits")
	}
	backend, volume := plans.Backend{Capacity: f.optionalWhole("backend_capacity")}, f.optionalWhole("quota.units")
	return f.submit(c, func(ctx context.Context, actor access.Actor) error {
		limits, err := h.Plans.Propose(ctx, actor, backend, orZero(volume))
		if err == nil {
			f.replace("limits[", planValues(plans.Input{Limits: limits}))
		}
		return err
	})
}
