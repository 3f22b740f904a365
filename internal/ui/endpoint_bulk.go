package ui

import (
	"context"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/views"
)

func endpointSelection(f form) endpoints.Selection {
	if f.Values.Has("search") {
		return endpoints.Selection{Search: new(f.text("search")), All: true}
	}
	return endpoints.Selection{IDs: f.Values["ids"]}
}

// selectedEndpoints leads to page, or back to the list if the form selects nothing.
func (h *handler) selectedEndpoints(c echo.Context, f form, page func([]endpoints.Endpoint) error) error {
	catalog, err := h.Endpoints.List(c.Request().Context(), actor(c))
	if err != nil {
		return err
	}
	back := local(f.text("next"), endpointsPath)
	f.Values.Set("next", back)
	if selected, err := catalog.Select(endpointSelection(f)); err == nil && len(selected) > 0 {
		return page(selected)
	}
	return done(c, back, "Tick the endpoints that you want to edit first.")
}

func (h *handler) endpointBulkForm(c echo.Context) error {
	f := queried(c)
	return h.selectedEndpoints(c, f, func(selected []endpoints.Endpoint) error {
		return h.show(c, views.EndpointBulk(f.Form, selected))
	})
}

func (h *handler) endpointBulk(c echo.Context) error {
	f := posted(c)
	return h.selectedEndpoints(c, f, func(selected []endpoints.Endpoint) error {
		in := endpoints.BulkUpdate{Selection: endpointSelection(f), Update: endpoints.Update{Cost: f.optionalWhole("cost")}}
		if public := f.text("public"); public != "" {
			in.Public = new(public == "yes")
		}
		var updated endpoints.Updated
		err := f.submit(c, func(ctx context.Context, actor access.Actor) (err error) {
			updated, err = h.Endpoints.UpdateMany(ctx, actor, in)
			return err
		})
		if err != nil {
			return h.again(c, f, err, views.EndpointBulk(f.Form, selected))
		}
		return done(c, f.text("next"), views.BulkWords(updated))
	})
}
