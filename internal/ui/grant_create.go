package ui

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/views"
)

// keysOffered is how many of an account's newest keys the form lets one choose from.
const keysOffered = 2000

func (h *handler) grantForm(c echo.Context, account accounts.Account, f *views.Form) (views.GrantForm, error) {
	list, err := h.Keys.List(c.Request().Context(), actor(c), account.ID, 0, keysOffered)
	now := h.Store.Now()
	active := slices.DeleteFunc(list, func(key keys.Key) bool { return key.StateAt(now) != keys.Active })
	return views.GrantForm{Form: f, Keys: active, Zone: h.zone(account)}, err
}

func (h *handler) grantNewForm(c echo.Context, account accounts.Account) error {
	page, err := h.grantForm(c, account, blankOnce())
	if err != nil {
		return err
	}
	return h.show(c, views.GrantNew(page, account))
}

func (h *handler) grantCreate(c echo.Context, account accounts.Account) error {
	f := posted(c)
	page, err := h.grantForm(c, account, f.Form)
	if err != nil {
		return err
	}
	in := grants.Input{
		Reason: f.text("reason"), KeyID: f.optionalText("key_id"), Price: f.decimal("price"),
		BurstTokens: orZero(f.optionalWhole("burst_tokens")), RefillPerSecond: orZero(read(f, "refill_per_second", parseRate)),
		Lifts: grants.Lifts(f.text("lifts")), ExtraUnits: orZero(f.optionalWhole("extra_units")),
		StartsAt: f.time("starts_at", page.Zone), EndsAt: f.time("ends_at", page.Zone),
	}
	var words string
	err = h.submitOnce(c, f, func(ctx context.Context, actor access.Actor) error {
		made, err := h.Grants.Create(ctx, actor, account.ID, in)
		if err != nil {
			return err
		}
		names, err := h.keyNames(ctx, made)
		words = views.GrantWords(account.Name, made.Grant, names, page.Zone)
		return err
	})
	switch {
	case errors.Is(err, errRepeated):
		return done(c, views.AccountPath(account.Slug), "The form was sent twice, and made one grant.")
	case err != nil:
		return h.again(c, f, err, views.GrantNew(page, account))
	default:
		return done(c, views.AccountPath(account.Slug), words)
	}
}

func parseRate(text string) (float64, error) {
	number, err := parseDecimal(text)
	if err != nil {
		return 0, err
	}
	// A number out of range is read as infinity, which saving refuses.
	rate, _ := strconv.ParseFloat(number, 64)
	return rate, nil
}
