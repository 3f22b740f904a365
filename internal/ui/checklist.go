package ui

import (
	"context"
	"errors"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/insight/checklist"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/views"
)

func (h *handler) firstRun(c echo.Context) (views.FirstRun, error) {
	progress, err := checklist.Read(c.Request().Context(), h.Store.Pool, actor(c))
	return views.FirstRun{Progress: progress, CheckURL: h.CheckURL, KeySources: h.KeySources}, err
}

func (h *handler) checklistShow(c echo.Context) error {
	run, err := h.firstRun(c)
	if err != nil {
		return err
	}
	return h.show(c, views.Checklist(blankOnce(), run))
}

func (h *handler) checklistStatus(c echo.Context) error {
	run, err := h.firstRun(c)
	if err != nil {
		return err
	}
	return h.show(c, views.FirstCallStatus(run.Progress))
}

// checklistKey issues a key, and answers with a call that has its secret filled in.
func (h *handler) checklistKey(c echo.Context) error {
	run, err := h.firstRun(c)
	if err != nil {
		return err
	}
	f := posted(c)
	err = h.submitSecret(c, f, func(ctx context.Context, actor access.Actor) error {
		account, err := h.Accounts.Get(ctx, actor, run.Account)
		if err != nil {
			return err
		}
		issued, err := h.Keys.Create(ctx, actor, account.ID, keys.Input{Name: "First call"})
		run.Key, run.Secret = run.Key || err == nil, orZero(issued.Secret)
		return err
	})
	switch {
	case errors.Is(err, errRepeated):
		return done(c, views.ChecklistPath, "A key's secret is shown only once. If you missed it, issue another.")
	case err != nil:
		return h.again(c, f, err, views.Checklist(f.Form, run))
	default:
		return h.show(c, views.Checklist(blankOnce(), run))
	}
}
