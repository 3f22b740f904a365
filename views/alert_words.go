package views

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/alerts"
)

// CompanyWebhooksPath is the address of the webhooks that get every account's events.
const CompanyWebhooksPath = "/webhooks"

// AlertPlace says whose alerts some pages are about, and where those pages are.
type AlertPlace struct {
	Owner int64
	// Path is the main page. Items goes before the address of one webhook or delivery.
	Path, Items string
	Zone        *time.Location
	// Editable is whether the reader may change them.
	Editable bool
}

func (p AlertPlace) back() link {
	if p.Owner == alerts.Company {
		return link{"Webhooks", p.Path}
	}
	return link{"Alerts", p.Path}
}

func (p AlertPlace) webhookPath(w alerts.Webhook) string { return p.Items + "/webhooks/" + id(w.ID) }

func (p AlertPlace) emailPath(r alerts.Recipient) string {
	return p.Path + "/email?person=" + id(r.UserID)
}

// AlertPage is an owner's settings, with one page of its log.
type AlertPage struct {
	AlertPlace
	MailOn     bool
	Thresholds alerts.Thresholds
	Recipients []alerts.Recipient
	Webhooks   []alerts.Webhook
	Deliveries []alerts.Delivery
	Paging     Paging
}

var eventWords = map[alerts.Type]struct{ name, when string }{
	alerts.QuotaThreshold:  {"Threshold reached", "Usage reaches one of the account's thresholds."},
	alerts.QuotaForecast:   {"Forecast to run out", "At the usual pace, the allowance ends before the period does."},
	alerts.Throttled:       {"Sustained throttling", "Rate limits have been refusing calls for five minutes."},
	alerts.GrantStarted:    {"Grant started", "A burst or extra units can be used from now."},
	alerts.GrantEnding:     {"Grant about to end", "Three days before its end, or halfway through a short one."},
	alerts.BurstRequested:  {"Burst asked for", "Someone on the account's team has asked for a burst."},
	alerts.BurstAnswered:   {"Burst answered", "Such a request was approved or declined."},
	alerts.KeyExpiring:     {"Key about to expire", "Seven days before, or halfway through a short life."},
	alerts.StatementFrozen: {"Statement ready", "A period's statement is final."},
	alerts.Test:            {"Test", ""},
}

func eventList(chosen, offered []alerts.Type) string {
	switch len(chosen) {
	case 0:
		return "Nothing"
	case len(offered):
		return "Every event"
	}
	if 2*len(chosen) > len(offered) {
		left := slices.DeleteFunc(slices.Clone(offered), func(t alerts.Type) bool { return slices.Contains(chosen, t) })
		return "All but: " + eventList(left, offered)
	}
	names := make([]string, len(chosen))
	for i, t := range chosen {
		names[i] = eventWords[t].name
	}
	return strings.Join(names, " · ")
}

func webhookEvents(w alerts.Webhook) string {
	if len(w.Events) == 0 {
		return "Every event"
	}
	return eventList(w.Events, alerts.WebhookTypes())
}

// webhookName is short enough for a button's label.
func webhookName(w alerts.Webhook) string {
	if address, err := url.Parse(w.URL); err == nil && w.Description == "" {
		return address.Host
	}
	return w.Description
}

func thresholdWords(percents []int32) string {
	if len(percents) == 0 {
		return "No alert goes out as the allowance is used up."
	}
	var text strings.Builder
	for i, p := range percents {
		if i == len(percents)-1 && i > 0 {
			text.WriteString(" and ")
		} else if i > 0 {
			text.WriteString(", ")
		}
		text.WriteString(strconv.Itoa(int(p)) + "%")
	}
	return "An alert goes out when " + text.String() + " of the allowance is used."
}

func deliveryName(d alerts.Delivery) string {
	if d.Threshold > 0 {
		return strconv.Itoa(int(d.Threshold)) + "% of the allowance used"
	}
	return eventWords[d.Type].name
}

// webhookOf returns false for an email, and for a webhook that has been removed.
func (p AlertPage) webhookOf(d alerts.Delivery) (alerts.Webhook, bool) {
	for _, w := range p.Webhooks {
		if d.WebhookID != nil && w.ID == *d.WebhookID {
			return w, true
		}
	}
	return alerts.Webhook{}, false
}

func (p AlertPage) receiver(d alerts.Delivery) string {
	if w, exists := p.webhookOf(d); exists {
		return webhookName(w)
	}
	return d.To
}

func deliveryState(d alerts.Delivery) (tone, string) {
	switch {
	case d.State == alerts.Delivered:
		return good, "Delivered"
	case d.Outcome == alerts.NotSent || d.Outcome == alerts.Withdrawn:
		return plain, "Not sent"
	case d.State == alerts.Failed:
		return bad, "Failed"
	case d.Attempts > 0:
		return warn, "Retrying"
	default:
		return info, "Sending"
	}
}

var outcomeWords = map[alerts.Outcome]string{
	alerts.Refused:     "The receiver did not answer with 2xx.",
	alerts.Unreachable: "It could not be reached, or did not answer in time.",
	alerts.Gone:        "The receiver answered 410, so the webhook was switched off.",
	alerts.Bounced:     "The mail server rejected the address.",
	alerts.Withdrawn:   "It was switched off or removed first.",
	alerts.NotSent:     "The demo sends nothing.",
}

func deliveryNote(d alerts.Delivery, zone *time.Location) string {
	parts := []string{outcomeWords[d.Outcome]}
	switch {
	case d.Outcome == alerts.Refused && d.Status/100 == 3:
		parts[0] = "The receiver answered " + id(int64(d.Status)) + ". Redirects are not followed."
	case d.Outcome == alerts.Refused && d.Status != 0:
		parts[0] = "The receiver answered " + id(int64(d.Status)) + "."
	case d.Outcome != alerts.Accepted && d.Detail != "":
		parts = append(parts, "("+d.Detail+")")
	}
	if d.Attempts > 1 {
		parts = append(parts, count(int64(d.Attempts), "attempt")+".")
	}
	if d.NextAttemptAt != nil {
		parts = append(parts, "Next try: "+When(*d.NextAttemptAt, zone)+".")
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}

// mayRepeat leaves out what is still on its way, and what has nowhere to go.
func (p AlertPage) mayRepeat(d alerts.Delivery) bool {
	if !p.Editable || !d.Repeatable() || d.Attempts == 0 {
		return false
	}
	if d.WebhookID == nil {
		return p.MailOn
	}
	_, exists := p.webhookOf(d)
	return exists
}
