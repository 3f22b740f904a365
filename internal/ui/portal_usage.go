package ui

import (
	"io"
	"math"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/usage/series"
	"github.com/headroom/headroom/views"
)

func (h *handler) portalUsage(c echo.Context, p portalAccount) (err error) {
	ctx, s := c.Request().Context(), h.stretch(c, p, series.SplitClass, series.SplitEndpoint, series.SplitKey)
	page := &views.PortalUsagePage{Stretch: s}
	if s.Failed() {
		return h.render(c, int(fault.Invalid), views.PortalUsage(p.frame, page))
	}
	if page.Timeline, err = h.Series.Timeline(ctx, actor(c), &p.Account, s.Query); err != nil {
		return err
	}
	page.Parts, page.Paging = numberedPage(c, page.Timeline.Strands)
	if s.From.IsZero() {
		usage, err := h.Billing.Usage(ctx, actor(c), &p.Account, s.At)
		if err != nil {
			return err
		}
		page.Ledger = &usage
	}
	if s.Step != series.Periodic && p.StartsAt.Before(s.Start) {
		before, err := h.Series.Timeline(ctx, actor(c), &p.Account, series.Query{Range: rangeBefore(s, p.frame.Zone), Step: s.Step})
		// A range at the edge of those that can be read has none before it.
		if err != nil && !fault.Is(err, fault.Invalid) {
			return err
		}
		if !before.Forgotten {
			page.Before = before
		}
	}
	return h.show(c, views.PortalUsage(p.frame, page))
}

// rangeBefore returns the period before a period, or else as many days as the stretch has.
func rangeBefore(s views.Stretch, zone *time.Location) series.Range {
	if s.From.IsZero() {
		return series.Range{At: s.Start.Add(-time.Second)}
	}
	days := int(math.Round(s.To.Sub(s.From).Hours() / 24))
	return series.Range{From: series.NextDay(s.From.In(zone).Add(12*time.Hour).AddDate(0, 0, -days-1), zone), To: s.From}
}

func (h *handler) portalUsageCSV(c echo.Context, p portalAccount) error {
	s := h.stretch(c, p, series.SplitClass, series.SplitEndpoint, series.SplitKey, series.SplitLimit)
	if s.Failed() {
		return h.render(c, int(fault.Invalid), views.PortalUsage(p.frame, &views.PortalUsagePage{Stretch: s}))
	}
	name := p.Slug + "-usage-" + s.Start.In(p.frame.Zone).Format(time.DateOnly) + ".csv"
	return h.streamCSV(c, name, func(w io.Writer) error {
		return h.Series.WriteCSV(c.Request().Context(), actor(c), &p.Account, s.Query, w)
	})
}

func (h *handler) portalRefusals(c echo.Context, p portalAccount) (err error) {
	ctx, s := c.Request().Context(), h.stretch(c, p, series.SplitLimit, series.SplitEndpoint, series.SplitKey)
	page := &views.PortalRefusalsPage{Stretch: s}
	if s.Failed() {
		return h.render(c, int(fault.Invalid), views.PortalRefusals(p.frame, page))
	}
	if page.Timeline, err = h.Series.Timeline(ctx, actor(c), &p.Account, s.Query); err != nil {
		return err
	}
	breakdown := page.Timeline.Breakdown
	page.Causes, page.Keys, page.Endpoints = breakdown.Refusals, views.MostRefused(breakdown.Keys), views.MostRefused(breakdown.Endpoints)
	ids := make([]int64, len(page.Keys))
	for i, part := range page.Keys {
		ids[i] = part.ID
	}
	if page.KeyStates, err = h.Keys.ByID(ctx, actor(c), p.ID, ids); err != nil {
		return err
	}
	if page.Costs, err = h.Portal.Costs(ctx, actor(c), &p.Account); err != nil {
		return err
	}
	return h.show(c, views.PortalRefusals(p.frame, page))
}
