package ui

import (
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	finder "github.com/headroom/headroom/internal/insight/search"
	"github.com/headroom/headroom/views"
)

func (h *handler) searchShow(c echo.Context) error { return h.find(c, search(c)) }

// searchPosted gives the results an address, unless the term could be a whole key.
func (h *handler) searchPosted(c echo.Context) error {
	term := posted(c).text("term")
	if finder.MayBeSecret(term) {
		return h.find(c, term)
	}
	return c.Redirect(http.StatusSeeOther, "/search?q="+url.QueryEscape(term))
}

func (h *handler) find(c echo.Context, term string) error {
	found, err := h.Search.Find(c.Request().Context(), actor(c), term)
	if err != nil {
		return err
	}
	return h.show(c, views.SearchResults(found))
}
