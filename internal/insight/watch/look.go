package watch

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/alerts"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/insight"
	"github.com/headroom/headroom/internal/insight/watch/store"
	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/internal/usage/series"
)

const (
	lookBatch = 200
	// rolledUpAfter is how long after midnight the forecast has the whole day.
	rolledUpAfter = 2 * time.Minute
)

// look raises the alerts about the allowances of some accounts that are due, and returns how many those were.
func (s *Service) look(ctx context.Context, tx *change.Tx, most int) (int, error) {
	queries := store.New(tx)
	due, err := queries.MarkListDue(ctx, store.MarkListDueParams{Now: tx.Now, Most: int64(most)})
	if err != nil || len(due) == 0 {
		return 0, err
	}
	ids, rows := make([]int64, len(due)), make(map[int64]store.MarkListDueRow, len(due))
	for i, row := range due {
		ids[i], rows[row.AccountID] = row.AccountID, row
	}
	// Read before the outlooks: a grant between the two then arms at the next look, and is not lost.
	sums, err := queries.GrantSumShared(ctx, store.GrantSumSharedParams{Accounts: ids, Now: tx.Now})
	if err != nil {
		return 0, err
	}
	granted := make(map[int64]int64, len(sums))
	for _, sum := range sums {
		granted[sum.AccountID] = sum.Units
	}
	outlooks, err := s.insight.Outlooks(ctx, ids, tx.Now)
	if err != nil {
		return 0, err
	}
	thresholds, err := alerts.LoadThresholds(ctx, tx, ids)
	if err != nil {
		return 0, err
	}
	r := round{now: tx.Now}
	for i := range outlooks {
		id := outlooks[i].Account.ID
		r.add(&outlooks[i], rows[id], granted[id], thresholds[id])
	}
	if err := s.alerts.Raise(ctx, r.events...); err != nil {
		return 0, err
	}
	return len(due), queries.MarkSave(ctx, r.marks)
}

// round gathers the results of one batch.
type round struct {
	now    time.Time
	events []alerts.Event
	marks  store.MarkSaveParams
}

func (r *round) add(o *insight.Outlook, row store.MarkListDueRow, granted int64, thresholds []int32) {
	period, m := o.PeriodStart.Unix(), mark{}
	if row.Period == period {
		m = mark{given: row.Given, used: row.Used, reached: row.Reached, forewarned: row.Forewarned, armings: row.Armings, refusals: row.Refusals}
	}
	g := gauge{given: usage.Unlimited + granted}
	if a := o.Allowance; a != nil {
		g = gauge{given: a.Quota + granted, used: a.Total - a.Left, total: a.Total, runningOut: o.Forecast.RunsOutAt != nil && o.Units > 0}
		g.refusing = m.refusing(g, o.RefusedByReason[client.QuotaExceeded]) || a.Exhausted() && a.Total > 0
	}
	passed, forewarn := m.advance(g, thresholds)
	// The event's key keeps later looks from raising it again.
	if ceilingReached(o, g) != nil && slices.Contains(thresholds, 100) && !slices.Contains(passed, 100) {
		passed = append(passed, 100)
	}
	if stale := row.Quiet || row.MovedIn && o.Requests == 0; !stale && o.Open(r.now) {
		for _, threshold := range passed {
			r.raise(o, alerts.QuotaThreshold, m, g, alerts.Quota{Threshold: threshold})
		}
		if forewarn {
			r.raise(o, alerts.QuotaForecast, m, g, alerts.Quota{RunsOutAt: o.Forecast.RunsOutAt})
		}
	}
	p := &r.marks
	p.Accounts, p.Dues, p.WakeUnits = append(p.Accounts, o.Account.ID), append(p.Dues, nextLook(o, r.now)), append(p.WakeUnits, wakeUnits(o, g))
	p.Plans, p.Periods, p.Given = append(p.Plans, o.Plan.ID), append(p.Periods, period), append(p.Given, m.given)
	p.Used, p.Reached = append(p.Used, m.used), append(p.Reached, m.reached)
	p.Forewarned, p.Armings = append(p.Forewarned, m.forewarned), append(p.Armings, m.armings)
	p.Refusals = append(p.Refusals, m.refusals)
}

func (r *round) raise(o *insight.Outlook, t alerts.Type, m mark, g gauge, data alerts.Quota) {
	a := o.Allowance
	data.Used, data.Allowance, data.PeriodStart, data.PeriodEnd, data.Then = m.used, a.Total, o.PeriodStart, o.PeriodEnd, alerts.ThenBilled
	if g.refusing || a.OverageLeft != nil && *a.OverageLeft == 0 {
		data.Then = alerts.ThenRefused
	}
	key := fmt.Sprintf("%d/%d/%d", o.PeriodStart.Unix(), m.armings, data.Threshold)
	if ceiling := ceilingReached(o, g); ceiling != nil && data.Threshold == 100 {
		data.OverageCeiling, key = ceiling, fmt.Sprintf("%s/%d", key, *ceiling)
	}
	r.events = append(r.events, alerts.Event{AccountID: o.Account.ID, Type: t, Key: key, Data: data})
}

// ceilingReached returns the plan's ceiling on overage, if that is what now refuses calls.
func ceilingReached(o *insight.Outlook, g gauge) *int64 {
	if o.Allowance == nil || !g.refusing && !o.Allowance.Exhausted() {
		return nil
	}
	ceiling := o.Plan.Quota.OverageCeiling
	if ceiling == nil || percent(min(o.Overage, *ceiling), *ceiling) < nearlySpent {
		return nil
	}
	return ceiling
}

// wakeUnits returns the usage of the period at which the next look is due.
func wakeUnits(o *insight.Outlook, g gauge) int64 {
	used := o.Included + o.Granted + o.Overage
	switch gap := g.toNextPercent(); {
	case o.Units == 0:
		return 1
	case gap > 0:
		return used + gap
	case o.Allowance != nil && o.Allowance.OverageLeft != nil && *o.Allowance.OverageLeft > 0:
		return used + *o.Allowance.OverageLeft
	default:
		return math.MaxInt64
	}
}

// nextLook returns when the clock alone changes the allowance or the forecast, in
// Unix seconds. It is 0 for an account with no usage, which its first call wakes.
func nextLook(o *insight.Outlook, now time.Time) int64 {
	if o.Units == 0 {
		return 0
	}
	times := []time.Time{
		series.NextDay(now.Add(-rolledUpAfter), o.Account.Calendar.Zone(now)).Add(rolledUpAfter), o.Account.StintAt(now).Until,
	}
	for i := range o.Grants {
		times = append(times, o.Grants[i].End())
	}
	for i := range o.Coming {
		times = append(times, o.Coming[i].StartsAt)
	}
	first := slices.MinFunc(slices.DeleteFunc(times, func(t time.Time) bool { return !t.After(now) }), time.Time.Compare)
	return first.Add(time.Second - time.Nanosecond).Unix()
}
