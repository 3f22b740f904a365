package views

import (
	"math"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/headroom/headroom/internal/insight/impact"
	"github.com/headroom/headroom/internal/plans"
)

func noteTexts(notes []plans.Note) []string {
	texts := make([]string, len(notes))
	for i, note := range notes {
		texts[i] = note.Message
	}
	return texts
}

// pace writes a rate over the shortest span in which it comes to a unit: "2.8 a second".
func pace(perSecond float64) string {
	units, span := perSecond, "a second"
	for _, next := range []struct {
		span    string
		seconds float64
	}{{"a minute", 60}, {"an hour", 3600}, {"a day", 86400}, {"a year", 365 * 86400}} {
		if units >= 1 || units == 0 {
			break
		}
		units, span = perSecond*next.seconds, next.span
	}
	return humanize.Commaf(math.Round(units*10)/10) + " " + span
}

// atSoonest writes the least time that something takes.
func atSoonest(seconds int64) string {
	switch {
	case seconds <= 1:
		return "at once"
	case seconds < 120:
		return "in " + count(seconds, "second") + " at the soonest"
	default:
		return "in about " + remaining(time.Duration(seconds)*time.Second) + " at the soonest"
	}
}

func limitAdviceWords(a plans.LimitAdvice) string {
	words := "Sustains " + pace(a.SustainedPerSecond)
	if a.Limit.Scope == plans.ScopeKey {
		words += " for each key"
	}
	words += ". By itself it admits at worst " + count(a.Burst, "unit") + " at once"
	if a.MostInWindow > a.Burst {
		words += ", and " + Number(a.MostInWindow) + " within " + span(a.Limit.WindowSeconds)
	}
	switch {
	case a.SpentSeconds == nil:
		return words + ". The other limits keep it from being spent."
	case *a.SpentSeconds > 1:
		return words + ". It can be spent " + atSoonest(*a.SpentSeconds) + "."
	default:
		return words + "."
	}
}

func reviewTitle(r impact.Report) string {
	switch {
	case r.Hurt == 0 && r.Unchecked == 0:
		return "A tighter rate limit may throttle " + count(int64(r.Active), "active account")
	case r.Hurt == 0:
		return "Not every account could be checked"
	case r.Accounts == 1:
		return "This would hurt 1 account"
	default:
		return "This would hurt " + Number(int64(r.Hurt)) + " of " + count(int64(r.Accounts), "account")
	}
}

func harmTitle(harm impact.Harm) string {
	return map[impact.Kind]string{
		impact.OverQuota:       "Already over, and refused at once",
		impact.EndpointRefused: "Would lose an endpoint used in the last " + count(impact.EndpointDays, "day"),
		impact.RateLimited:     "Would have been throttled in the last " + count(impact.TrafficDays, "day"),
		impact.WillRunOut:      "On course to run out this period",
		impact.MoreOverage:     "On course for more overage this period",
		impact.EndpointDearer:  "Would spend more on an endpoint used in the last " + count(impact.EndpointDays, "day"),
		impact.HigherPrice:     "Would pay a higher price",
	}[harm.Kind] + " · " + count(int64(harm.Accounts), "account")
}
