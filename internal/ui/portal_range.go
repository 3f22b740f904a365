package ui

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/usage/series"
	"github.com/headroom/headroom/views"
)

const periodsShown = 12

// parseDay returns the first instant of a date in a zone.
func parseDay(text string, zone *time.Location) (time.Time, error) {
	date, err := time.Parse(time.DateOnly, text)
	if err != nil || date.Year() < 2000 || date.Year() > 2198 {
		return date, errors.New("must be a date such as 2027-03-10, in the years 2000 to 2198")
	}
	// Some days have no midnight, but each has a noon.
	const noon = 12
	return series.NextDay(time.Date(date.Year(), date.Month(), date.Day()-1, noon, 0, 0, 0, zone), zone), nil
}

func parseInstant(text string) (time.Time, error) {
	t, err := time.Parse(time.RFC3339, text)
	if err != nil || t.Year() < 2001 || t.Year() > 2198 {
		return t, errors.New("must be an RFC 3339 time in the years 2001 to 2198")
	}
	return t, nil
}

// stretch reads the time that the address asks about. Dates are the account's,
// and both are included. Without any it is the period that holds at, or else
// what suits the step. The first of splits is the default. What is wrong is left in the form.
func (h *handler) stretch(c echo.Context, p portalAccount, splits ...series.Split) views.Stretch {
	zone, now := p.frame.Zone, h.Store.Now()
	f := form{views.NewForm(url.Values{})}
	for name, otherwise := range map[string]string{"from": "", "to": "", "at": "", "step": string(series.Daily), "split": string(splits[0])} {
		f.Values.Set(name, cmp.Or(c.QueryParam(name), otherwise))
	}
	s := views.Stretch{Form: f.Form, Query: series.Query{Step: series.Step(f.text("step")), Split: series.Split(f.text("split"))}}
	if !slices.Contains([]series.Step{series.Hourly, series.Daily, series.Periodic}, s.Step) {
		f.Reject("step", "must be hour, day or period")
	}
	if !slices.Contains(splits, s.Split) {
		s.Split = splits[0]
		f.Reject("split", "must be one of those offered")
	}
	day := func(text string) (time.Time, error) { return parseDay(text, zone) }
	from, to, at := read(f, "from", day), read(f, "to", day), read(f, "at", parseInstant)
	if problem := f.Errors["at"]; problem != "" {
		// It has no input of its own to be marked at.
		f.Problems, f.Errors = append(f.Problems, "The address's at "+problem), nil
		f.Values.Del("at")
	}
	switch {
	case f.Failed():
		return s
	case from != nil:
		s.From, s.To = *from, series.NextDay(*cmp.Or(to, &now), zone)
	case to != nil:
		f.Reject("from", "is required with an end")
	case s.Step == series.Periodic:
		period := p.Calendar.At(now)
		s.To = period.End
		for n := 1; n < periodsShown && p.StartsAt.Before(period.Start); n++ {
			period = p.Calendar.At(period.Start.Add(-time.Second))
		}
		s.From = period.Start
	case s.Step == series.Hourly && at == nil:
		s.From, s.To = series.NextDay(now.In(zone).AddDate(0, 0, -2), zone), series.NextDay(now, zone)
	default:
		s.At = *cmp.Or(at, &now)
	}
	settle(&s, p)
	return s
}

// settle checks a stretch's range, and finds its bounds.
func settle(s *views.Stretch, p portalAccount) {
	switch {
	case s.Failed():
		return
	case s.From.IsZero():
		period := p.Calendar.At(s.At)
		s.Start, s.End = period.Start, period.End
		return
	case !s.To.After(s.From):
		s.Reject("to", "must not be before the first day")
		return
	case s.Step == series.Periodic:
		// Periods are shown whole, so that each equals its statement.
		s.From, s.To = p.Calendar.At(s.From).Start, p.Calendar.At(s.To.Add(-time.Second)).End
	case s.Step == series.Hourly && s.To.After(s.From.AddDate(0, 0, series.MaxDaysOfHours)):
		s.Step, s.Coarsened = series.Daily, true
		s.Values.Set("step", string(series.Daily))
	}
	if s.Start, s.End = s.From, s.To; s.To.After(s.From.AddDate(0, 0, series.MaxDays)) {
		s.Reject("to", "must be within three years of the first day")
	}
}
