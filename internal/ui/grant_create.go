package ui

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/typed"
	"github.com/headroom/headroom/views"
)

// keysOffered is how many of an account's newest keys the form lets one choose from.
const keysOffered = 2000

// startGrace is how far in the past a typed start may be, and still mean now.
const startGrace = 5 * time.Minute

func (h *handler) grantForm(c echo.Context, account accounts.Account, f *views.Form) (views.GrantForm, error) {
	list, err := h.Keys.List(c.Request().Context(), actor(c), account.ID, 0, keysOffered)
	now := h.Store.Now()
	active := slices.DeleteFunc(list, func(key keys.Key) bool { return key.StateAt(now) != keys.Active })
	return views.GrantForm{Form: f, Keys: active, Zone: h.zone(account)}, err
}

func (h *handler) grantPage(c echo.Context, account accounts.Account, f *views.Form) (page views.GrantPage, err error) {
	ctx := c.Request().Context()
	page.Account = account
	if page.GrantForm, err = h.grantForm(c, account, f); err != nil {
		return page, err
	}
	if page.Tiers, err = h.Grants.Tiers(ctx, actor(c), false); err != nil {
		return page, err
	}
	if page.Current, err = h.currentGrants(c, account); err != nil {
		return page, err
	}
	if err := h.nameGrants(c, &page.Current); err != nil {
		return page, err
	}
	page.Tiers = slices.DeleteFunc(page.Tiers, func(t grants.Tier) bool { return !t.SoldIn(page.Current.Currency) })
	if !actor(c).Can(access.Administer) {
		budget, err := h.Grants.Budget(ctx, actor(c), actor(c).UserID)
		if err != nil {
			return page, err
		}
		page.Budget = &budget
	}
	page.Preview, err = h.previewGrant(c, account, f.Values)
	return page, err
}

func (h *handler) grantNewForm(c echo.Context, account accounts.Account) error {
	f := blankOnce()
	if tier := c.QueryParam("tier"); tier != "" {
		f.Values.Set("tier", tier)
	}
	page, err := h.grantPage(c, account, f)
	if err != nil {
		return err
	}
	return h.show(c, views.GrantNew(page))
}

// grantInput reads the form. The custom fields count only for a custom grant,
// since choosing a tier hides them and keeps what they hold.
func grantInput(f form, zone *time.Location, now time.Time) grants.Input {
	var in grants.Input
	switch tier := f.text("tier"); tier {
	case "":
		f.Problems = append(f.Problems, "Choose a tier, or Custom.")
	case views.CustomTier:
		in = giftInput(f)
		in.EndsAt = f.time("ends_at", zone)
	default:
		in.Tier = tier
	}
	in.Reason, in.KeyID, in.StartsAt = f.text("reason"), f.optionalText("key_id"), f.time("starts_at", zone)
	if in.StartsAt != nil && now.Sub(*in.StartsAt) > startGrace {
		f.Reject("starts_at", "is in the past: choose a later time, or leave it empty to start now")
	}
	return in
}

// giftInput reads the fields that a custom grant and a tier both have.
func giftInput(f form) grants.Input {
	return grants.Input{
		BurstTokens: orZero(f.optionalWhole("burst_tokens")), RefillPerSecond: orZero(read(f, "refill_per_second", parseRate)),
		Lifts: grants.Lifts(f.text("lifts")), ExtraUnits: orZero(f.optionalWhole("extra_units")), Price: f.decimal("price"),
	}
}

func (h *handler) grantCreate(c echo.Context, account accounts.Account) error {
	f := posted(c)
	page, err := h.grantPage(c, account, f.Form)
	if err != nil {
		return err
	}
	if f.checked("preview") {
		return h.show(c, views.GrantNew(page))
	}
	in := grantInput(f, page.Zone, h.Store.Now())
	var words string
	err = h.submitOnce(c, f, func(ctx context.Context, actor access.Actor) error {
		outcome, err := h.Grants.Submit(ctx, actor, account.ID, in)
		if err != nil {
			return err
		}
		if err := h.checkTierSeen(ctx, actor, f, in.Tier); err != nil {
			return err
		}
		if outcome.Request != nil {
			words = views.AskedWords(*outcome.Request) + views.PriceWords(outcome.Request.Price, page.Current.Currency)
			return nil
		}
		names, err := h.keyNames(ctx, *outcome.Grant)
		words = views.GrantWords(account.Name, outcome.Grant.Grant, names, page.Zone) + views.PriceWords(outcome.Grant.Price, page.Current.Currency)
		return err
	})
	switch {
	case errors.Is(err, errRepeated):
		return done(c, views.AccountPath(account.Slug), "The form was sent twice, and counted once.")
	case err != nil:
		return h.again(c, f, err, views.GrantNew(page))
	default:
		return done(c, views.AccountPath(account.Slug), words)
	}
}

// checkTierSeen fails if the tier is not as the form showed it, and has the form
// carry the new revision. Revisions only rise, so run after the grant and in its
// transaction, it lets no edit slip between the two.
func (h *handler) checkTierSeen(ctx context.Context, actor access.Actor, f form, slug string) error {
	if slug == "" {
		return nil
	}
	tier, err := h.Grants.Tier(ctx, actor, strings.ToLower(slug))
	if err != nil {
		return err
	}
	field := views.TierRevisionField(tier.Slug)
	if f.text(field) == strconv.FormatInt(*tier.Revision, 10) {
		return nil
	}
	f.Values.Del(field)
	return fault.On(fault.Conflict, "tier", "was changed after you opened the form. Check what it gives and costs now, and press Grant again")
}

func parseRate(text string) (float64, error) {
	number, err := typed.Decimal(text)
	if err != nil {
		return 0, err
	}
	// A number out of range is read as infinity, which saving refuses.
	rate, _ := strconv.ParseFloat(number, 64)
	return rate, nil
}
