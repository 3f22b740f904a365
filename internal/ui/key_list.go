package ui

import (
	"context"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/views"
)

const keysPageSize = 50

func (h *handler) keyList(c echo.Context, standing billing.Standing) (views.KeyList, error) {
	ctx, list := c.Request().Context(), views.KeyList{Standing: standing, Query: search(c)}
	found, err := h.Keys.Search(ctx, actor(c), standing.Account.ID, list.Query, parseID(c.QueryParam("keys")), keysPageSize+1)
	if err != nil {
		return list, err
	}
	list.Keys, list.Paging = idPage(c, "keys", found, keysPageSize, func(key keys.Key) int64 { return key.ID })
	list.LastUse, err = h.Series.LastUse(ctx, actor(c), list.Keys)
	return list, err
}

func (h *handler) hasKeys(c echo.Context, account accounts.Account) (bool, error) {
	first, err := h.Keys.List(c.Request().Context(), actor(c), account.ID, 0, 1)
	return len(first) > 0, err
}

// keyNames names the keys that grants are for. Whoever may read a grant may
// read its key.
func (h *handler) keyNames(ctx context.Context, list ...grants.Status) (map[int64]string, error) {
	var ids []int64
	for _, g := range list {
		ids = appendID(ids, g.KeyID)
	}
	return keys.Names(ctx, h.Store.DB(ctx), ids)
}
