package ui

import (
	"io"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/paging"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/views"
)

func (h *handler) endpointList(c echo.Context) error {
	ctx := c.Request().Context()
	catalog, err := h.Endpoints.List(ctx, actor(c))
	if err != nil {
		return err
	}
	warnings, err := h.Plans.Warnings(ctx, actor(c))
	if err != nil {
		return err
	}
	list := views.EndpointList{
		DefaultCost: catalog.DefaultCost, Total: len(catalog.Endpoints), Query: search(c),
		Here: c.Request().URL.RequestURI(), Warnings: messages(warnings),
	}
	found := catalog.Matching(list.Query)
	list.Matching = len(found)
	list.Endpoints, list.Paging = numberedPage(c, found)
	if list.Trial.Plans, _, err = h.Plans.Page(ctx, actor(c), plans.Filter{Limit: paging.MaxSize}); err != nil {
		return err
	}
	f := queried(c)
	if list.Trial.Form = f.Form; f.text("url") != "" {
		quote, err := h.Enforcer.Quote(ctx, actor(c), enforce.QuoteInput{Method: f.text("method"), URL: f.text("url"), Plan: f.text("plan")})
		if err != nil {
			return h.again(c, f, err, views.Endpoints(list))
		}
		list.Trial.Quote = &quote
	}
	return h.show(c, views.Endpoints(list))
}

func (h *handler) endpointExport(c echo.Context) error {
	return h.streamCSV(c, "headroom-endpoints.csv", func(file io.Writer) error {
		return h.Imports.WriteCSV(c.Request().Context(), actor(c), search(c), file)
	})
}

func (h *handler) endpoint(c echo.Context) (endpoints.Endpoint, error) {
	catalog, err := h.Endpoints.List(c.Request().Context(), actor(c))
	if err != nil {
		return endpoints.Endpoint{}, err
	}
	id := pathID(c)
	i := slices.IndexFunc(catalog.Endpoints, func(e endpoints.Endpoint) bool { return e.ID == id })
	if i < 0 {
		return endpoints.Endpoint{}, errNotFound
	}
	return catalog.Endpoints[i], nil
}

func messages(warnings []plans.Warning) []string {
	texts := make([]string, len(warnings))
	for i, warning := range warnings {
		texts[i] = warning.Message
	}
	return texts
}
