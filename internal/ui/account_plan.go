package ui

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/paging"
	"github.com/headroom/headroom/views"
)

func (h *handler) planChangeForm(c echo.Context, account accounts.Account) error {
	offered, err := h.plansFor(c, account.Slug)
	if err != nil {
		return err
	}
	f := blankOnce()
	f.Values.Set("plan", c.QueryParam("plan"))
	return h.show(c, views.PlanChange(f, account, offered))
}

func (h *handler) planChange(c echo.Context, account accounts.Account) error {
	offered, err := h.plansFor(c, account.Slug)
	if err != nil {
		return err
	}
	f := posted(c)
	in := accounts.PlanChangeInput{Plan: f.text("plan"), Effective: effective(f, h.zone(account))}
	if in.Plan == "" {
		f.Reject("plan", "is required")
	}
	var made accounts.PlanChange
	err = h.submitOnce(c, f, func(ctx context.Context, actor access.Actor) (err error) {
		made, err = h.Accounts.ChangePlan(ctx, actor, account.Slug, in)
		return err
	})
	back := views.AccountPath(account.Slug)
	switch {
	case errors.Is(err, errRepeated):
		return done(c, back, "The form was sent twice. The plan was changed once.")
	case err != nil:
		return h.again(c, f, err, views.PlanChange(f.Form, account, offered))
	case in.Effective == accounts.EffectiveNow:
		return done(c, back, account.Name+" is now on "+made.PlanName+".")
	default:
		return done(c, back, account.Name+" moves to "+made.PlanName+" on "+views.When(made.EffectiveAt, h.zone(account))+".")
	}
}

// effective reads when a plan change takes effect.
func effective(f form, zone *time.Location) string {
	when, at := chosenTime(f, "effective", zone)
	if at != nil {
		return at.Format(time.RFC3339)
	}
	return when
}

// chosenTime reads the choice "when", and the named input if the choice is a
// given time. A time that was typed is never ignored.
func chosenTime(f form, name string, zone *time.Location) (when string, at *time.Time) {
	when, at = f.text("when"), f.time(name, zone)
	switch {
	case when == "time" && at == nil:
		f.Reject(name, "is required")
	case when != "time" && at != nil:
		f.Reject(name, "must be empty, unless you choose a given time")
	}
	return when, at
}

func (h *handler) planChangeCancel(c echo.Context, account accounts.Account) error {
	cancelled, err := h.Accounts.CancelPlanChange(c.Request().Context(), actor(c), account.Slug, pathID(c))
	if err != nil {
		return err
	}
	return done(c, views.AccountPath(account.Slug), "Cancelled the change to "+cancelled.PlanName+".")
}

// scheduledChanges returns the plan changes that are still to come, soonest first.
func (h *handler) scheduledChanges(c echo.Context, account accounts.Account) ([]accounts.PlanChange, error) {
	changes, _, err := h.Accounts.PlanChanges(c.Request().Context(), actor(c), account.Slug, "", paging.MaxSize)
	now := h.Store.Now()
	changes = slices.DeleteFunc(changes, func(change accounts.PlanChange) bool { return !change.ScheduledAt(now) })
	slices.SortStableFunc(changes, func(a, b accounts.PlanChange) int { return a.EffectiveAt.Compare(b.EffectiveAt) })
	return changes, err
}
