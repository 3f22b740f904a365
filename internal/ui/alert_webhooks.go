package ui

import (
	"context"
	"errors"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/alerts"
	"github.com/headroom/headroom/views"
)

const webhookFormSentTwice = "The form was sent twice, and made one secret. It can't be shown again: if you missed it, rotate the secret."

// placedWebhook is a webhook with the pages that it belongs to.
type placedWebhook struct {
	alerts.Webhook
	place views.AlertPlace
}

func (h *handler) webhookIn(find alertFinder) func(echo.Context) (placedWebhook, error) {
	return func(c echo.Context) (w placedWebhook, err error) {
		if w.place, err = find(c); err != nil {
			return w, err
		}
		w.Webhook, err = h.Alerts.Webhook(c.Request().Context(), actor(c), w.place.Owner, pathID(c))
		if viewingAs(c) {
			w.Conceal()
		}
		return w, err
	}
}

// webhookEvents reads all the types as none, which also takes in those of later versions.
func (f form) webhookEvents() []alerts.Type {
	ticked := f.tickedTypes(alerts.WebhookTypes())
	switch len(ticked) {
	case 0:
		f.Problems = append(f.Problems, "Choose at least one event.")
	case len(alerts.WebhookTypes()):
		return nil
	}
	return ticked
}

func (h *handler) webhookNewForm(c echo.Context, place views.AlertPlace) error {
	return h.show(c, views.WebhookNew(tickTypes(blankOnce().Values, alerts.WebhookTypes()), place))
}

// webhookCreate answers with the secret itself, which so is in no address or cookie.
func (h *handler) webhookCreate(c echo.Context, place views.AlertPlace) error {
	f := posted(c)
	in := alerts.WebhookInput{URL: f.text("url"), Description: f.text("description"), Events: f.webhookEvents()}
	var (
		saved  alerts.Webhook
		secret string
	)
	err := h.submitOnce(c, f, func(ctx context.Context, actor access.Actor) (err error) {
		saved, secret, err = h.Alerts.CreateWebhook(ctx, actor, place.Owner, in)
		return err
	})
	switch {
	case errors.Is(err, errRepeated):
		return done(c, place.Path, webhookFormSentTwice)
	case err != nil:
		return h.again(c, f, err, views.WebhookNew(f.Form, place))
	default:
		return h.show(c, views.WebhookSecret(place, saved, secret))
	}
}

func (h *handler) webhookEditForm(c echo.Context, w placedWebhook) error {
	events := w.Events
	if len(events) == 0 {
		events = alerts.WebhookTypes()
	}
	values := url.Values{"url": {w.URL}, "description": {w.Description}, "enabled": {checkbox(w.Enabled)}}
	return h.show(c, views.WebhookEdit(tickTypes(values, events), w.place, w.Webhook))
}

func (h *handler) webhookEdit(c echo.Context, w placedWebhook) error {
	f := posted(c)
	in := alerts.WebhookUpdate{
		URL: new(f.text("url")), Description: new(f.text("description")), Events: new(f.webhookEvents()), Enabled: new(f.checked("enabled")),
	}
	err := f.submit(c, func(ctx context.Context, actor access.Actor) error {
		_, err := h.Alerts.UpdateWebhook(ctx, actor, w.place.Owner, w.ID, in)
		return err
	})
	if err != nil {
		return h.again(c, f, err, views.WebhookEdit(f.Form, w.place, w.Webhook))
	}
	return done(c, w.place.Path, "Saved the webhook.")
}

func (h *handler) webhookRotateForm(c echo.Context, w placedWebhook) error {
	return h.show(c, views.WebhookRotate(blankOnce(), w.place, w.Webhook))
}

func (h *handler) webhookRotate(c echo.Context, w placedWebhook) error {
	f := posted(c)
	if f.text(views.OnceField) == "" {
		// Only the page that says what follows may replace a secret.
		return h.again(c, f, errUnreadable, views.WebhookRotate(blankOnce(), w.place, w.Webhook))
	}
	var secret string
	err := h.submitOnce(c, f, func(ctx context.Context, actor access.Actor) (err error) {
		w.Webhook, secret, err = h.Alerts.RotateSecret(ctx, actor, w.place.Owner, w.ID)
		return err
	})
	if errors.Is(err, errRepeated) {
		return done(c, w.place.Path, webhookFormSentTwice)
	} else if err != nil {
		return err
	}
	return h.show(c, views.WebhookSecret(w.place, w.Webhook, secret))
}

func (h *handler) webhookTest(c echo.Context, w placedWebhook) error {
	d, err := h.Alerts.TestWebhook(c.Request().Context(), actor(c), w.place.Owner, w.ID)
	return onItsWay(c, w.place, d, err)
}

func (h *handler) webhookRemoveForm(c echo.Context, w placedWebhook) error {
	return h.show(c, views.WebhookRemove(blank(), w.place, w.Webhook))
}

func (h *handler) webhookRemove(c echo.Context, w placedWebhook) error {
	if _, err := h.Alerts.RemoveWebhook(c.Request().Context(), actor(c), w.place.Owner, w.ID); err != nil {
		return err
	}
	return done(c, w.place.Path, "Removed the webhook.")
}
