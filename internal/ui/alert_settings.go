package ui

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/alerts"
	"github.com/headroom/headroom/views"
)

func (h *handler) thresholdsForm(c echo.Context, place views.AlertPlace) error {
	saved, err := h.Alerts.Thresholds(c.Request().Context(), actor(c), place.Owner)
	if err != nil {
		return err
	}
	var texts []string
	for _, percent := range saved.Percents {
		texts = append(texts, strconv.Itoa(int(percent)))
	}
	return h.show(c, views.AlertThresholds(views.NewForm(url.Values{"thresholds": {strings.Join(texts, ", ")}}), place))
}

var betweenPercents = strings.NewReplacer(",", " ", ";", " ", "%", " ")

func (h *handler) thresholdsSave(c echo.Context, place views.AlertPlace) error {
	f := posted(c)
	var in alerts.Thresholds
	for text := range strings.FieldsSeq(betweenPercents.Replace(f.text("thresholds"))) {
		percent, err := strconv.ParseInt(text, 10, 32)
		if err != nil {
			f.Reject("thresholds", "must be whole percentages, such as 50, 80, 100")
		}
		in.Percents = append(in.Percents, int32(percent))
	}
	err := f.submit(c, func(ctx context.Context, actor access.Actor) error {
		_, err := h.Alerts.SetThresholds(ctx, actor, place.Owner, in)
		return err
	})
	if err != nil {
		return h.again(c, f, err, views.AlertThresholds(f.Form, place))
	}
	return done(c, place.Path, "Saved the thresholds.")
}

// tickTypes ticks a checkbox for each type, named after it.
func tickTypes(values url.Values, types []alerts.Type) *views.Form {
	for _, t := range types {
		values.Set(string(t), checkbox(true))
	}
	return views.NewForm(values)
}

func (f form) tickedTypes(offered []alerts.Type) []alerts.Type {
	return slices.DeleteFunc(offered, func(t alerts.Type) bool { return !f.checked(string(t)) })
}

// withSubscriber finds the person whom the query names. Without one, it leads to the list of them.
func (h *handler) withSubscriber(c echo.Context, place views.AlertPlace, handle func(alerts.Recipient) error) error {
	if c.QueryParam("person") == "" {
		return c.Redirect(http.StatusSeeOther, place.Path)
	}
	person, err := h.Alerts.Subscriber(c.Request().Context(), actor(c), place.Owner, parseID(c.QueryParam("person")))
	if err != nil {
		return err
	}
	return handle(person)
}

func (h *handler) subscriptionForm(c echo.Context, place views.AlertPlace) error {
	return h.withSubscriber(c, place, func(person alerts.Recipient) error {
		return h.show(c, views.AlertSubscription(tickTypes(url.Values{}, person.Events), place, person))
	})
}

func (h *handler) subscribe(c echo.Context, place views.AlertPlace) error {
	return h.withSubscriber(c, place, func(person alerts.Recipient) error {
		in := alerts.Subscription{Events: posted(c).tickedTypes(alerts.MailTypes())}
		if _, err := h.Alerts.Subscribe(c.Request().Context(), actor(c), place.Owner, person.UserID, in); err != nil {
			return err
		}
		return done(c, place.Path, "Saved the emails of "+person.Name+".")
	})
}
