package ui

import (
	"context"
	"math"
	"net/url"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/views"
)

func (h *handler) tier(c echo.Context) (grants.Tier, error) {
	return h.Grants.Tier(c.Request().Context(), actor(c), c.Param("slug"))
}

func (h *handler) tierList(c echo.Context) error {
	tiers, err := h.Grants.Tiers(c.Request().Context(), actor(c), true)
	if err != nil {
		return err
	}
	page, paging := numberedPage(c, tiers)
	return h.show(c, views.Tiers(page, paging))
}

func (h *handler) tierNewForm(c echo.Context) error { return h.show(c, views.TierForm(blank(), nil)) }

func (h *handler) tierEditForm(c echo.Context, tier grants.Tier) error {
	values := url.Values{
		"name": {tier.Name}, "description": {tier.Description}, "lifts": {string(tier.Lifts)},
		"price": {orZero(tier.Price)}, "currency": {tier.Currency}, "revision": {strconv.FormatInt(*tier.Revision, 10)},
		"needs_approval": {checkbox(tier.NeedsApproval)}, "offered": {checkbox(tier.Offered)}, "archived": {checkbox(tier.Archived)},
	}
	unit := views.DurationUnit(tier.DurationSeconds)
	values.Set("duration_unit", strconv.FormatInt(unit, 10))
	for name, n := range map[string]int64{"burst_tokens": tier.BurstTokens, "extra_units": tier.ExtraUnits, "duration_seconds": tier.DurationSeconds / unit} {
		if n > 0 {
			values.Set(name, views.Number(n))
		}
	}
	if tier.RefillPerSecond > 0 {
		values.Set("refill_per_second", strconv.FormatFloat(tier.RefillPerSecond, 'f', -1, 64))
	}
	return h.show(c, views.TierForm(views.NewForm(values), &tier))
}

func (h *handler) tierCreate(c echo.Context) error { return h.tierSave(c, posted(c).slug(), nil) }

func (h *handler) tierEdit(c echo.Context, tier grants.Tier) error {
	return h.tierSave(c, tier.Slug, &tier)
}

func (h *handler) tierSave(c echo.Context, slug string, before *grants.Tier) error {
	f := posted(c)
	gift := giftInput(f)
	in := grants.TierInput{
		Name: f.text("name"), Description: f.text("description"), BurstTokens: gift.BurstTokens, RefillPerSecond: gift.RefillPerSecond,
		Lifts: gift.Lifts, ExtraUnits: gift.ExtraUnits, Price: gift.Price, Currency: f.text("currency"),
		// The bounds keep the product from overflowing, and leave it too long to be saved.
		DurationSeconds: min(orZero(f.optionalWhole("duration_seconds")), math.MaxInt32) * min(f.whole("duration_unit"), math.MaxInt32),
		NeedsApproval:   f.checked("needs_approval"), Offered: f.checked("offered"), Archived: f.checked("archived"), Revision: new(parseID(f.text("revision"))),
	}
	err := f.submit(c, func(ctx context.Context, actor access.Actor) error {
		_, _, err := h.Grants.PutTier(ctx, actor, slug, in)
		return err
	})
	if err != nil {
		return h.again(c, f, err, views.TierForm(f.Form, before))
	}
	return done(c, "/tiers", "Saved the tier "+in.Name+".")
}
