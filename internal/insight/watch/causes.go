package watch

import (
	"context"
	"strconv"
	"time"

	"github.com/headroom/headroom/internal/alerts"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/insight"
	"github.com/headroom/headroom/internal/insight/watch/store"
)

const (
	// Throttling is sustained once refusals have gone on for sustainedFor with no
	// pause over longestPause. It is announced at most once in restBetween.
	sustainedFor = 5 * time.Minute
	longestPause = 2 * time.Minute
	restBetween  = 6 * time.Hour

	keyWarning = 7 * 24 * time.Hour
	// mostNews bounds one sweep's grants, and its keys. The next takes the rest.
	mostNews = 10_000
)

func (w *sweeper) throttling(ctx context.Context) ([]alerts.Event, error) {
	spells, err := w.SpellAdvance(ctx, store.SpellAdvanceParams{
		OldestPeriod: w.oldestPeriod(), Since: w.countersSince(), PauseSeconds: longestPause.Seconds(),
	})
	if err != nil {
		return nil, err
	}
	var (
		events []alerts.Event
		raised []int64
	)
	for _, s := range spells {
		if s.LastAt.Sub(s.FirstAt) < sustainedFor || s.RaisedAt != nil && (!s.RaisedAt.Before(s.FirstAt) || s.LastAt.Sub(*s.RaisedAt) < restBetween) {
			continue
		}
		raised = append(raised, s.AccountID)
		events = append(events, alerts.Event{
			AccountID: s.AccountID, Type: alerts.Throttled, Key: key(s.FirstAt.Unix()), Data: alerts.Throttling{Since: s.FirstAt, Refused: s.Refused},
		})
	}
	if len(raised) == 0 {
		return nil, nil
	}
	return events, w.SpellMarkRaised(ctx, raised)
}

func key(n int64) string { return strconv.FormatInt(n, 10) }

// freshSince is since, but not so long ago that the news would be stale.
func (w *sweeper) freshSince() time.Time { return w.now.Add(-min(w.now.Sub(w.since), staleAfter)) }

// requests finds only those of partners. What staff ask of an admin is their own business.
func (w *sweeper) requests(ctx context.Context) ([]alerts.Event, error) {
	rows, err := w.RequestListNews(ctx, w.freshSince())
	var events []alerts.Event
	for _, r := range rows {
		if !r.CreatedAt.Before(w.freshSince()) {
			events = append(events, alerts.Event{AccountID: r.AccountID, Type: alerts.BurstRequested, Key: key(r.ID), Data: alerts.Request{
				RequestID: r.ID, TierName: r.TierName, State: string(grants.Pending),
			}})
		}
		if grants.RequestState(r.State) != grants.Pending {
			events = append(events, alerts.Event{AccountID: r.AccountID, Type: alerts.BurstAnswered, Key: key(r.ID), Data: alerts.Request{
				RequestID: r.ID, TierName: r.TierName, State: r.State, Reply: r.Reply, GrantID: r.GrantID,
			}})
		}
	}
	return events, err
}

func (w *sweeper) grants(ctx context.Context) ([]alerts.Event, error) {
	rows, err := w.GrantListNews(ctx, store.GrantListNewsParams{
		Now: w.now, Since: w.freshSince(), Soon: w.now.Add(insight.EndingWithin),
		BeganAt: w.began, SoonAtFirst: w.began.Add(insight.EndingWithin), Most: mostNews,
	})
	events := make([]alerts.Event, len(rows))
	for i, g := range rows {
		events[i] = alerts.Event{AccountID: g.AccountID, Type: alerts.Type(g.Type), Key: key(g.ID), Data: alerts.Grant{
			GrantID: g.ID, KeyID: g.KeyID, TierName: g.TierName, BurstTokens: g.BurstTokens, ExtraUnits: g.ExtraUnits, StartsAt: g.StartsAt, EndsAt: g.EndsAt,
		}}
	}
	return events, err
}

func (w *sweeper) keys(ctx context.Context) ([]alerts.Event, error) {
	rows, err := w.KeyListExpiring(ctx, store.KeyListExpiringParams{
		Now: w.now, Soon: w.now.Add(keyWarning), BeganAt: w.began, SoonAtFirst: w.began.Add(keyWarning), Most: mostNews,
	})
	events := make([]alerts.Event, len(rows))
	for i, k := range rows {
		events[i] = alerts.Event{
			AccountID: k.AccountID, Type: alerts.KeyExpiring, Key: k.Key, Data: alerts.Key{KeyID: k.ID, Name: k.Name, ExpiresAt: k.ExpiresAt},
		}
	}
	return events, err
}
