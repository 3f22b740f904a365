package views

import (
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/billing/statements"
	"github.com/headroom/headroom/internal/period"
)

// When writes a time with its zone.
func When(t time.Time, zone *time.Location) string {
	return t.In(zone).Format("2\u00a0Jan\u00a02006, 15:04") + "\u00a0(" + place(zone) + ")"
}

func date(t time.Time, zone *time.Location) string { return t.In(zone).Format("2\u00a0Jan\u00a02006") }

func day(t time.Time, zone *time.Location) string { return t.In(zone).Format("2\u00a0Jan") }

// onDay writes a forecast time, which is no surer than its day.
func onDay(t time.Time, zone *time.Location) string { return t.In(zone).Format("Mon\u00a02\u00a0Jan") }

// billingMonth writes 2027-03 as March 2027, and leaves alone what is no month.
func billingMonth(month string) string {
	if t, err := time.Parse(billing.MonthLayout, month); err == nil {
		return t.Format("January 2006")
	}
	return month
}

// zoneOf returns the zone that a record names.
func zoneOf(name string) *time.Location {
	if zone, err := period.LoadZone(name); err == nil {
		return zone
	}
	return time.UTC
}

// place names a time zone as people do: Berlin, New York, UTC.
func place(zone *time.Location) string {
	// The sign in Etc/GMT+5 is the opposite of the one in GMT+5.
	if strings.HasPrefix(zone.String(), "Etc/GMT") {
		return zone.String()
	}
	return strings.ReplaceAll(path.Base(zone.String()), "_", " ")
}

// zonedDays writes the days of a half-open stretch of time, with their zone.
func zonedDays(start, end time.Time, zone *time.Location) string {
	return statements.Days(start, end, zone) + " (" + place(zone) + ")"
}

// span writes a number of seconds in the largest unit that divides it.
func span(seconds int64) string {
	for _, unit := range []struct {
		name    string
		seconds int64
	}{{"day", 86400}, {"hour", 3600}, {"minute", 60}} {
		if seconds >= unit.seconds && seconds%unit.seconds == 0 {
			return count(seconds/unit.seconds, unit.name)
		}
	}
	return count(seconds, "second")
}

// per writes the window of a rate: "per hour", "per 10 seconds".
func per(seconds int64) string { return "per " + strings.TrimPrefix(span(seconds), "1 ") }

// remaining writes roughly how long a wait is.
func remaining(d time.Duration) string {
	switch {
	case d >= 48*time.Hour:
		return count(int64(d.Round(24*time.Hour).Hours())/24, "day")
	case d >= 2*time.Hour:
		return count(int64(d.Round(time.Hour).Hours()), "hour")
	default:
		return count(max(int64(d.Minutes()), 1), "minute")
	}
}

// wait is remaining for a wait that may be only seconds long.
func wait(seconds int64) string {
	if seconds < 120 {
		return count(seconds, "second")
	}
	return remaining(time.Duration(seconds) * time.Second)
}

// ago writes roughly how long before now something was.
func ago(t, now time.Time) string { return remaining(now.Sub(t)) + " ago" }

// elapsed writes a number of seconds as exactly as an operator needs it.
func elapsed(seconds float64) string {
	switch {
	case seconds == 0:
		return "0\u00a0s"
	case seconds < 10:
		return fmt.Sprintf("%.1f\u00a0s", seconds)
	case seconds < 120:
		return fmt.Sprintf("%.0f\u00a0s", seconds)
	default:
		return remaining(time.Duration(seconds * float64(time.Second)))
	}
}

// length writes whole hours exactly, and anything else roughly.
func length(d time.Duration) string {
	if d%time.Hour == 0 {
		return span(int64(d / time.Second))
	}
	return "about " + remaining(d)
}
