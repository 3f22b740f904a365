package ui

import (
	"context"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/views"
)

const endpointsPath = "/endpoints"

func (h *handler) endpointNewForm(c echo.Context) error { return h.show(c, views.EndpointNew(blank())) }

func (h *handler) endpointAdd(c echo.Context) error {
	f := posted(c)
	in := endpoints.Input{Method: f.text("method"), Path: f.text("path"), Cost: f.optionalWhole("cost"), Public: f.checked("public")}
	var added endpoints.Endpoint
	err := f.submit(c, func(ctx context.Context, actor access.Actor) (err error) {
		added, err = h.Endpoints.Add(ctx, actor, in)
		return err
	})
	if err != nil {
		return h.again(c, f, err, views.EndpointNew(f.Form))
	}
	return done(c, endpointsPath+"?q="+url.QueryEscape(added.Path), views.EndpointWords(added))
}

func (h *handler) endpointEdit(c echo.Context, endpoint endpoints.Endpoint) error {
	f := posted(c)
	in := endpoints.Update{Cost: ifChanged(f, "cost", f.whole("cost")), Public: ifChanged(f, "public", f.checked("public"))}
	back := local(f.text("next"), endpointsPath)
	var saved endpoints.Endpoint
	err := f.submit(c, func(ctx context.Context, actor access.Actor) (err error) {
		saved, err = h.Endpoints.Update(ctx, actor, endpoint.ID, in)
		return err
	})
	if err != nil {
		return h.again(c, f, err, views.EndpointEdit(f.Form, endpoint, back))
	}
	return done(c, back, views.EndpointWords(saved))
}

func (h *handler) endpointRemoveForm(c echo.Context, endpoint endpoints.Endpoint) error {
	f := views.NewForm(url.Values{"next": {local(c.QueryParam("next"), endpointsPath)}})
	return h.show(c, views.EndpointRemove(f, endpoint))
}

func (h *handler) endpointRemove(c echo.Context, endpoint endpoints.Endpoint) error {
	if err := h.Endpoints.Archive(c.Request().Context(), actor(c), endpoint.ID); err != nil {
		return err
	}
	return done(c, local(posted(c).text("next"), endpointsPath), "Removed "+endpoint.Name()+".")
}

func (h *handler) defaultCostForm(c echo.Context) error {
	catalog, err := h.Endpoints.List(c.Request().Context(), actor(c))
	if err != nil {
		return err
	}
	return h.show(c, views.DefaultCost(views.NewForm(url.Values{"default_cost": {views.Number(catalog.DefaultCost)}})))
}

func (h *handler) defaultCostSet(c echo.Context) error {
	f := posted(c)
	cost := f.whole("default_cost")
	err := f.submit(c, func(ctx context.Context, actor access.Actor) error {
		return h.Endpoints.SetDefaultCost(ctx, actor, cost)
	})
	if err != nil {
		return h.again(c, f, err, views.DefaultCost(f.Form))
	}
	return done(c, endpointsPath, "Saved the default cost.")
}

func (h *handler) endpointEditForm(c echo.Context, endpoint endpoints.Endpoint) error {
	return h.show(c, views.EndpointEdit(views.EndpointForm(endpoint), endpoint, endpointsPath))
}
