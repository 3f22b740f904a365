package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/insight/search"
)

func (s *server) routeSearch() {
	route(s, operation{
		id: "search.find", method: http.MethodGet, path: "/search", needs: access.Read,
		summary: "Find up to 10 each of accounts, people and keys",
	}, func(ctx context.Context, actor access.Actor, in *searchQuery) (search.Results, error) {
		return s.Search.Find(ctx, actor, cmp.Or(in.Key, in.Term))
	})
}

type searchQuery struct {
	Term string `query:"q" doc:"Part of a name, slug or email, or the start of a key."`
	Key  string `header:"X-Search-Key" doc:"In place of q: a whole key, which so stays out of the URL."`
}
