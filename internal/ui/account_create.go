package ui

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/period"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/views"
)

// plansFor returns the plans that are open to an account.
func (h *handler) plansFor(c echo.Context, slug string) ([]plans.Plan, error) {
	return h.Accounts.OpenPlans(c.Request().Context(), actor(c), slug)
}

func (h *handler) accountNewForm(c echo.Context) error {
	offered, err := h.plansFor(c, "")
	if err != nil {
		return err
	}
	return h.show(c, views.AccountNew(blank(), offered))
}

func (h *handler) accountCreate(c echo.Context) error {
	offered, err := h.plansFor(c, "")
	if err != nil {
		return err
	}
	f := posted(c)
	slug, in := f.slug(), accounts.Input{Name: f.optionalText("name"), Plan: f.optionalText("plan"), TimeZone: f.optionalText("time_zone")}
	// Saving reports a zone that does not exist.
	zone, _ := period.LoadZone(f.text("time_zone"))
	in.BillingAnchor = f.time("billing_anchor", cmp.Or(zone, time.UTC))
	if actor(c).Role == access.Manager {
		in.ManagerID = new(strconv.FormatInt(actor(c).UserID, 10))
	}
	err = f.submit(c, func(ctx context.Context, actor access.Actor) error { return h.putNew(ctx, actor, slug, in) })
	if err != nil {
		return h.again(c, f, err, views.AccountNew(f.Form, offered))
	}
	return done(c, views.AccountPath(slug), "Created "+f.text("name")+". Next, issue a key or adopt one.")
}

// putNew never changes an account that exists, even one created meanwhile.
func (h *handler) putNew(ctx context.Context, actor access.Actor, slug string, in accounts.Input) error {
	taken := fault.On(fault.Conflict, "slug", "“%s” belongs to another account", slug)
	return h.Store.Do(ctx, actor, func(ctx context.Context, _ *change.Tx) error {
		if _, err := h.Accounts.Get(ctx, actor, slug); !fault.Is(err, fault.NotFound) {
			return cmp.Or(err, taken)
		}
		saved, err := h.Accounts.Put(ctx, actor, slug, in)
		if err == nil && !saved.Created {
			return taken
		}
		return err
	})
}
