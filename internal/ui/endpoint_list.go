package ui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/endpoints"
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
	found := matching(catalog.Endpoints, list.Query)
	list.Matching = len(found)
	list.Endpoints, list.Paging = numberedPage(c, found)
	return h.show(c, views.Endpoints(list))
}

// matching returns, by path, the endpoints whose name holds every word of the query.
func matching(all []endpoints.Endpoint, query string) []endpoints.Endpoint {
	words := strings.Fields(strings.ToLower(query))
	found := slices.DeleteFunc(all, func(e endpoints.Endpoint) bool {
		name := strings.ToLower(e.Name())
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(name, word) })
	})
	slices.SortFunc(found, func(a, b endpoints.Endpoint) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Method, b.Method))
	})
	return found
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
