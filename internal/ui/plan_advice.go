package ui

import (
	"maps"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/views"
)

// planAdvice answers the editor's form with the advisor's part of the page.
func (h *handler) planAdvice(c echo.Context) error {
	f := posted(c)
	if !f.Values.Has("source") {
		return fault.New(fault.Invalid, "This address takes the plan editor's form.")
	}
	source, err := h.Plans.Get(c.Request().Context(), actor(c), f.text("source"))
	if err != nil && !fault.Is(err, fault.NotFound) {
		return err
	}
	advisor, err := h.advise(c, f.Values, source)
	if err != nil {
		return err
	}
	return h.show(c, views.PlanAdvice(advisor))
}

// advise reads a copy of the values, so that a half-typed form is not marked as wrong.
func (h *handler) advise(c echo.Context, values url.Values, source plans.Plan) (views.Advisor, error) {
	f := form{views.NewForm(maps.Clone(values))}
	f.replace("price.", nil)
	in, backend := planInput(f), plans.Backend{Capacity: f.optionalWhole("backend_capacity")}
	in.Overrides = source.Overrides
	if f.Failed() {
		return views.Advisor{Waiting: f.Errors}, nil
	}
	advice, err := h.Plans.Advise(c.Request().Context(), actor(c), source.Slug, in, backend)
	if fault.Is(err, fault.Invalid) {
		for _, field := range fault.From(err).Fields {
			f.Errors[field.Name] = field.Message
		}
		return views.Advisor{Waiting: f.Errors}, nil
	}
	return views.Advisor{Advice: advice}, err
}
