package alerts

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/headroom/headroom/internal/mail"
)

// wording is an event in plain words.
type wording struct {
	// subject follows the account's name and a colon.
	subject, body string
	// button leads to page, which is under the account's portal.
	button, page string
}

// letter says the same to partners and to staff, and links each to their own pages.
func (p *parcel) letter() (mail.Message, error) {
	w, err := word(Type(p.Type), p.Data, p.account.Calendar.Zone(p.RaisedAt))
	m := mail.Message{
		To: p.recipient.Email, Company: p.Company, Subject: p.account.Name + ": " + w.subject, Paragraphs: []string{w.body},
		Button: w.button, Path: "/portal/" + p.account.Slug + w.page,
		Footer: "You get this as a member of " + p.account.Name + ". Choose your emails under Alerts in the portal.",
	}
	if p.recipient.Role == Manager {
		m.Button, m.Path = "Open the account", "/accounts/"+p.account.Slug
		m.Footer = "You get this as the manager of " + p.account.Name + ". Choose your emails under Alerts on its page."
		if Type(p.Type) == BurstRequested {
			m.Button, m.Path = "Answer it in Today", "/today"
		}
	}
	return m, err
}

func word(t Type, data []byte, zone *time.Location) (wording, error) {
	w := writer{t, zone}
	switch t {
	case QuotaThreshold, QuotaForecast:
		return decoded(data, w.quota)
	case Throttled:
		return decoded(data, w.throttling)
	case GrantStarted, GrantEnding:
		return decoded(data, w.grant)
	case BurstRequested, BurstAnswered:
		return decoded(data, w.request)
	case KeyExpiring:
		return decoded(data, w.key)
	case Test:
		return wording{"a test of your alerts", "You asked for this test. Alerts reach this address.", "Open alert settings", "/alerts"}, nil
	default:
		return wording{}, fmt.Errorf("there is no email for %s", t)
	}
}

func decoded[T Data](data []byte, tell func(T) wording) (wording, error) {
	var details T
	err := json.Unmarshal(data, &details)
	return tell(details), err
}

type writer struct {
	event Type
	zone  *time.Location
}

func (w writer) when(t time.Time) string {
	return t.In(w.zone).Format("Monday 2 January at 15:04") + " (" + w.zone.String() + ")"
}

func (w writer) quota(q Quota) wording {
	then := "billed as overage"
	if q.Then == ThenRefused {
		then = "refused with 429"
	}
	subject, next := fmt.Sprintf("%d%% of the allowance is used", q.Threshold), "Once it runs out, calls are "+then+"."
	switch {
	case q.RunsOutAt != nil:
		subject = "the allowance is forecast to run out on " + q.RunsOutAt.In(w.zone).Format("2 January")
		next = "At the usual pace it runs out on " + w.when(*q.RunsOutAt) + ". From then on, calls are " + then + "."
	case q.OverageCeiling != nil:
		subject = "the ceiling on overage is reached"
		next = "Overage has reached the plan's ceiling of " + humanize.Comma(*q.OverageCeiling) + " units. Calls are now " + then + "."
	case q.Threshold == 100 && q.Used < q.Allowance:
		subject, next = "the allowance has run out", "Calls that cost more than what is left are now "+then+"."
	case q.Used >= q.Allowance:
		next = "Calls are now " + then + "."
	}
	body := fmt.Sprintf("%s of %s units are used. %s The next period starts on %s.",
		humanize.Comma(q.Used), humanize.Comma(q.Allowance), next, w.when(q.PeriodEnd))
	return wording{subject, body, "See your usage", ""}
}

func (w writer) throttling(t Throttling) wording {
	body := fmt.Sprintf("Rate limits have refused %s calls since %s. Pacing the calls, or a burst, would let them through.",
		humanize.Comma(t.Refused), w.when(t.Since))
	return wording{"calls are being throttled", body, "See why calls were refused", "/refusals"}
}

func (w writer) grant(g Grant) wording {
	var gives []string
	if g.ExtraUnits > 0 {
		gives = append(gives, humanize.Comma(g.ExtraUnits)+" extra units")
	}
	if g.BurstTokens > 0 {
		gives = append(gives, "a burst of "+humanize.Comma(g.BurstTokens)+" units above the rate limits")
	}
	name, body := cmp.Or(g.TierName, "a grant"), "It gives "+strings.Join(gives, " and ")
	if g.KeyID != nil {
		body += ", to one key"
	}
	if g.EndsAt != nil {
		body += ", until " + w.when(*g.EndsAt)
	}
	if w.event == GrantEnding {
		return wording{name + " ends soon", body + ". What is unused by then is lost.", "See your grants", ""}
	}
	return wording{name + " has started", body + ".", "See your grants", ""}
}

func (w writer) request(r Request) wording {
	name := cmp.Or(r.TierName, "a burst")
	if w.event == BurstRequested {
		return wording{name + " was asked for", "The request is waiting for an answer. Until then, the usual limits hold.", "See the request", "/bursts"}
	}
	body := "The request for " + name + " was " + r.State + "."
	if r.Reply != "" {
		body += " The answer says: “" + r.Reply + "”"
	}
	return wording{"the request for " + name + " was " + r.State, body, "See the answer", "/bursts"}
}

func (w writer) key(k Key) wording {
	body := "The key “" + k.Name + "” expires on " + w.when(k.ExpiresAt) + ". From then on, its calls get 401."
	return wording{"the key “" + k.Name + "” expires soon", body, "See your keys", "/keys"}
}
