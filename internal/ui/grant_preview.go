package ui

import (
	"context"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/views"
)

func (h *handler) grantPreview(c echo.Context, account accounts.Account) error {
	f := posted(c)
	preview, err := h.previewGrant(c, account, f.Values)
	if err != nil {
		return err
	}
	if f.text("tier") == "" {
		return h.render(c, int(fault.Invalid), views.GrantPreviewPart(preview))
	}
	return h.show(c, views.GrantPreviewPart(preview))
}

// previewGrant says what a form would grant, or what stands in the way.
func (h *handler) previewGrant(c echo.Context, account accounts.Account, values url.Values) (p views.GrantPreview, err error) {
	ctx, f := c.Request().Context(), form{views.NewForm(values)}
	if f.text("tier") == "" {
		return p, nil
	}
	in := grantInput(f, h.zone(account), h.Store.Now())
	if p.Unready = f.Form; f.Failed() {
		return p, nil
	}
	draft, err := h.Grants.Preview(ctx, actor(c), account.ID, in)
	if fault.Is(err, fault.Invalid) || fault.Is(err, fault.Conflict) {
		f.Fail(fault.From(err))
		return p, nil
	} else if err != nil {
		return p, err
	}
	p.Unready, p.Draft = nil, &draft
	p.Effect, err = h.grantEffect(ctx, account, draft.Grant)
	return p, err
}

// grantEffect sets a grant beside the plan that the account is on when it starts.
func (h *handler) grantEffect(ctx context.Context, account accounts.Account, g grants.Grant) (e views.GrantEffect, err error) {
	e = views.GrantEffect{Account: account.Name, Grant: g}
	if e.Plan, err = plans.LoadOne(ctx, h.Store.DB(ctx), account.StintAt(g.StartsAt).PlanID); err != nil {
		return e, err
	}
	e.Zone = h.zone(account)
	if e.Keys, err = h.keyNames(ctx, grants.Status{Grant: g}); err != nil {
		return e, err
	}
	e.Currency, err = grants.Currency(ctx, h.Store.DB(ctx), account.ID)
	return e, err
}
