package ui

import (
	"cmp"
	"context"
	"net/url"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/period"
	"github.com/headroom/headroom/internal/typed"
	"github.com/headroom/headroom/views"
)

func anchorText(account accounts.Account) string {
	return account.BillingAnchor.In(account.Calendar.Latest().Zone).Format(typed.TimeLayout)
}

func (h *handler) settingsTab(c echo.Context, t accountTab) error {
	managers, err := h.staffWith(c, access.ManageAccounts, false)
	if err != nil {
		return err
	}
	values := url.Values{"name": {t.Name}, "time_zone": {t.TimeZone}, "billing_anchor": {anchorText(t.Account)}, "observe": {checkbox(t.Observe)}}
	if t.ManagerID != nil {
		values.Set("manager_id", strconv.FormatInt(*t.ManagerID, 10))
	}
	return h.show(c, views.AccountSettings(t.head, views.NewEditForm(values), managers))
}

func (h *handler) accountEdit(c echo.Context, t accountTab) error {
	managers, err := h.staffWith(c, access.ManageAccounts, false)
	if err != nil {
		return err
	}
	f := posted(c)
	in := accounts.Input{Name: ifChanged(f, "name", f.text("name"))}
	if f.changed("time_zone") {
		in.TimeZone = f.optionalText("time_zone")
	}
	if f.changed("manager_id") {
		in.ManagerID = f.optionalText("manager_id")
		in.ClearManager = in.ManagerID == nil
	}
	// Saving reports a zone that does not exist.
	zone, _ := period.LoadZone(f.text("time_zone"))
	// The input has no seconds, so an anchor that was not touched is kept as it is.
	moved := f.changed("billing_anchor") && f.text("billing_anchor") != anchorText(t.Account)
	if moved || in.TimeZone != nil && *in.TimeZone != t.TimeZone {
		in.BillingAnchor = f.time("billing_anchor", cmp.Or(zone, t.Calendar.Latest().Zone))
	}
	if actor(c).Can(access.Administer) {
		in.Observe = ifChanged(f, "observe", f.checked("observe"))
	}
	if err := h.putAccount(c, f, t.Slug, in); err != nil {
		return h.again(c, f, err, views.AccountSettings(t.head, f.Form, managers))
	}
	return done(c, views.AccountPath(t.Slug), "Saved "+f.text("name")+".")
}

func (h *handler) putAccount(c echo.Context, f form, slug string, in accounts.Input) error {
	return f.submit(c, func(ctx context.Context, actor access.Actor) error {
		_, err := h.Accounts.Put(ctx, actor, slug, in)
		return err
	})
}
