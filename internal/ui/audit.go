package ui

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/audit"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/views"
)

// auditFilter reads the filters in the address. Dates are days in UTC, both included.
func (h *handler) auditFilter(c echo.Context, f form) (audit.Filter, error) {
	filter := audit.Filter{
		UserID: orZero(f.optionalWhole("user_id")), Action: f.text("action"),
		From: orZero(f.time("from", time.UTC)), Brief: true, After: parseID(f.text("after")), Limit: pageSize + 1,
	}
	if last := f.time("to", time.UTC); last != nil {
		filter.To = last.AddDate(0, 0, 1)
	}
	if slug := strings.ToLower(f.text("account")); slug != "" {
		account, err := h.Accounts.Get(c.Request().Context(), actor(c), slug)
		if fault.Is(err, fault.NotFound) {
			f.Reject("account", "is not the slug of an account")
		} else if err != nil {
			return filter, err
		}
		filter.AccountID = account.ID
	}
	return filter, nil
}

func (h *handler) auditList(c echo.Context) error {
	f := queried(c)
	filter, err := h.auditFilter(c, f)
	if err != nil {
		return err
	}
	page := views.AuditPage{Download: strings.Replace(with(c, "after", ""), "/audit", "/audit.csv", 1)}
	if page.Actions, err = h.Audit.Actions(c.Request().Context(), actor(c)); err != nil {
		return err
	}
	if page.People, err = h.auditPeople(c, filter.UserID); err != nil {
		return err
	}
	err = f.submit(c, func(ctx context.Context, actor access.Actor) (err error) {
		page.Entries, err = h.Audit.List(ctx, actor, filter)
		return err
	})
	if err != nil {
		return h.again(c, f, err, views.AuditLog(f.Form, page))
	}
	page.Entries, page.Paging = idPage(c, "after", page.Entries, pageSize, func(e audit.Entry) int64 { return e.ID })
	return h.show(c, views.AuditLog(f.Form, page))
}

// auditPeople returns the staff, and whoever else is chosen: a partner, or an erased person.
func (h *handler) auditPeople(c echo.Context, chosen int64) ([]auth.User, error) {
	people, err := h.staffWith(c, access.Read, true)
	if err != nil || chosen == 0 || slices.ContainsFunc(people, func(u auth.User) bool { return u.ID == chosen }) {
		return people, err
	}
	other, err := h.Auth.User(c.Request().Context(), actor(c), chosen)
	return append(people, other), err
}

func (h *handler) auditCSV(c echo.Context) error {
	f := queried(c)
	filter, err := h.auditFilter(c, f)
	if err != nil {
		return err
	}
	if f.Failed() {
		return h.auditList(c)
	}
	return h.streamCSV(c, "headroom-audit.csv", func(file io.Writer) error {
		return h.Audit.WriteCSV(c.Request().Context(), actor(c), filter, file)
	})
}

func (h *handler) auditShow(c echo.Context) error {
	entry, err := h.Audit.Get(c.Request().Context(), actor(c), pathID(c))
	if err != nil {
		return err
	}
	changes, paging := numberedPage(c, entry.Changes())
	return h.show(c, views.AuditEntry(entry, changes, paging))
}
