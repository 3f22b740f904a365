package demo_test

import (
	"context"
	"math"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/demo"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/testenv"
	"github.com/headroom/headroom/internal/usage/series"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var admin = access.System()

func accountIDs(t *testing.T, store *change.Store) []int64 {
	t.Helper()
	ids, err := accounts.Select(t.Context(), store.Pool, accounts.Selection{Archived: true, Most: math.MaxInt})
	require.NoError(t, err)
	return ids
}

func standings(t *testing.T, store *change.Store) map[string]billing.Standing {
	t.Helper()
	all, err := accounts.Load(t.Context(), store.Pool, accountIDs(t, store))
	require.NoError(t, err)
	list, err := billing.New(store, series.New(store)).Standings(t.Context(), admin, all)
	require.NoError(t, err)
	bySlug := map[string]billing.Standing{}
	for _, s := range list {
		bySlug[s.Account.Slug] = s
	}
	return bySlug
}

func recent(s billing.Standing, reason client.Reason) (sum series.Refusal) {
	for _, r := range s.RecentRefusals {
		if r.Reason == reason {
			sum.Refused, sum.Observed, sum.Shadowed = sum.Refused+r.Refused, sum.Observed+r.Observed, sum.Shadowed+r.Shadowed
		}
	}
	return sum
}

// requireSoundHistory checks every period of every account: the series agree
// with the ledger, and nothing went past a limit.
func requireSoundHistory(t *testing.T, store *change.Store) {
	t.Helper()
	overTime := series.New(store)
	for slug, s := range standings(t, store) {
		for _, p := range s.Account.Calendar.Between(s.Account.StartsAt, store.Now()) {
			used, err := billing.New(store, overTime).Usage(t.Context(), admin, s.Account, p.Start)
			require.NoError(t, err)
			breakdown, err := overTime.Breakdown(t.Context(), admin, s.Account, series.Range{At: p.Start})
			require.NoError(t, err)
			require.Equal(t, used.Figures, breakdown.Total, slug)
			require.Zero(t, used.Unbilled, slug)
			if slug == "wobblewing" {
				require.Less(t, used.Included, s.Allowance.Quota*9/10, "the account of the printed key never runs low")
			}
			if p.End.Before(store.Now()) {
				require.Positive(t, used.Units, slug)
			}
		}
		require.LessOrEqual(t, s.Included, s.Allowance.Quota, slug)
	}
}

func TestEveryStoryHoldsOnAnyDate(t *testing.T) {
	t.Parallel()
	for _, date := range []string{"2027-03-01T00:00:00Z", "2027-10-31T23:59:00Z"} {
		t.Run(date, func(t *testing.T) {
			t.Parallel()
			store, clock := testenv.Store(t)
			now, err := time.Parse(time.RFC3339, date)
			require.NoError(t, err)
			clock.Set(now)
			_, err = demo.Prepare(t.Context(), store)
			require.NoError(t, err)

			s := standings(t, store)
			assert.Len(t, s, 40)
			assert.Positive(t, recent(s["zoomzap"], client.RateLimited).Refused, "throttled")
			assert.Positive(t, recent(s["peekaboop"], client.RateLimited).Observed, "observing")
			assert.Zero(t, s["peekaboop"].Refused)
			assert.Positive(t, s["zoomzap"].Shadowed, "a shadow limit")
			for _, slug := range []string{"nibblenook", "tinkertock"} {
				assert.InDelta(t, 0.89, float64(s[slug].Units)/float64(s[slug].Allowance.Total), 0.105, "%s is about to run out", slug)
			}
			assert.Positive(t, recent(s["gobblegulp"], client.QuotaExceeded).Refused, "run out")
			for _, slug := range []string{"jumbleplex", "whizzlebang", "megamoof"} {
				assert.NotEqual(t, "0.00", s[slug].OverageAmount, slug)
			}
			for _, slug := range []string{"fizzlepop", "snorkelsnack"} {
				assert.Len(t, s[slug].Grants, 1, slug)
				assert.Positive(t, s[slug].Granted, slug)
			}
			assert.Equal(t, now.Add(24*time.Hour), *s["crinklewick"].Grants[0].EndsAt, "a grant about to end")
			assert.NotEqual(t, *s["zoomzap"].Account.ManagerID, *s["hurlyburl"].Account.ManagerID, "a second manager")
			waiting, err := grants.Waiting(t.Context(), store.Pool, accountIDs(t, store), now)
			require.NoError(t, err)
			assert.Len(t, waiting, 3)
			budgets, err := grants.New(store).Budgets(t.Context(), admin)
			require.NoError(t, err)
			require.Len(t, budgets, 2)
			for _, budget := range budgets {
				assert.True(t, budget.Spent > 0 && budget.Left > 0, "%s has spent a part", budget.Name)
			}
			lastDays := func(slug string) (yesterday, weekBefore int64) {
				days, err := series.New(store).Days(t.Context(), admin, s[slug].Account, series.Range{From: now.AddDate(0, 0, -8), To: now})
				require.NoError(t, err)
				return days[7].Units, days[0].Units
			}
			yesterday, usual := lastDays("bumblequark")
			assert.Greater(t, yesterday, 2*usual, "usage jumped")
			yesterday, usual = lastDays("lumpkettle")
			assert.True(t, yesterday == 0 && usual > 0, "usage stopped")
			assert.Equal(t, "79.00", s["snorkelsnack"].GrantsAmount)
			assert.Positive(t, s["quibblefish"].RefusedByReason[client.KeyCapExceeded], "a capped key")
			assert.Equal(t, s["tinkertock"].PeriodEnd, s["tinkertock"].Account.StintAt(now).Until, "a scheduled change")
			assert.Greater(t, s["wobblewing"].Allowance.Left, int64(400_000), "the printed key has room")
			assert.Greater(t, now.Sub(s["wobblewing"].Account.StartsAt), 90*24*time.Hour)
		})
	}
}

func TestRestartTopsUpHistoryAndIssuesCredentials(t *testing.T) {
	t.Parallel()
	store, clock := testenv.Store(t)
	ctx := t.Context()

	// A fill that fails in the middle of the history leaves nothing behind.
	_, err := store.Pool.Exec(ctx, "ALTER TABLE usage_details ADD CONSTRAINT interrupt CHECK (id < 3)")
	require.NoError(t, err)
	_, err = demo.Prepare(ctx, store)
	require.ErrorContains(t, err, "interrupt")
	requireUntouched(t, store)
	_, err = store.Pool.Exec(ctx, "ALTER TABLE usage_details DROP CONSTRAINT interrupt")
	require.NoError(t, err)

	first, err := demo.Prepare(ctx, store)
	require.NoError(t, err)
	before := standings(t, store)

	_, err = demo.Prepare(ctx, store)
	require.NoError(t, err)
	require.Equal(t, before, standings(t, store), "no time has passed, so nothing is added")

	// A visitor revokes the key that was printed.
	home := before["wobblewing"].Account
	issued, err := keys.New(store).List(ctx, admin, home.ID, 0, 10)
	require.NoError(t, err)
	require.Len(t, issued, 3)
	_, err = keys.New(store).Revoke(ctx, admin, issued[0].ID)
	require.NoError(t, err)

	var again *demo.Demo
	for range 2 {
		clock.Advance(6*24*time.Hour + 5*time.Hour)
		again, err = demo.Prepare(ctx, store)
		require.NoError(t, err)
		var low, over bool
		for _, s := range standings(t, store) {
			low = low || s.Allowance.Left > 0 && s.Allowance.Left < s.Allowance.Total/5
			over = over || s.Overage > 0
		}
		assert.True(t, low && over, "on %s someone is about to run out, and someone is in overage", clock.Now())
	}
	after := standings(t, store)
	assert.Len(t, after, len(before))
	assert.Positive(t, recent(after["zoomzap"], client.RateLimited).Refused)
	require.Len(t, after["fizzlepop"].Grants, 1)
	assert.NotEqual(t, before["fizzlepop"].Grants[0].ID, after["fizzlepop"].Grants[0].ID, "the ended grant is renewed")
	requireSoundHistory(t, store)

	assert.NotEqual(t, first.Key, again.Key)
	var holders []keys.Key
	require.NoError(t, keys.Load(ctx, store.Pool, nil, func(key keys.Key, secrets []keys.Secret) {
		for _, secret := range secrets {
			if secret.Hash == keys.Hash(again.Key) && secret.ValidUntil == nil && key.StateAt(clock.Now()) == keys.Active {
				holders = append(holders, key)
			}
		}
	}))
	require.Len(t, holders, 1)
	assert.Equal(t, home.ID, holders[0].AccountID)

	var printed strings.Builder
	require.NoError(t, again.Print(&printed, "http://console.test", "http://check.test"))
	assert.Contains(t, printed.String(), "curl -i -H 'X-API-Key: "+again.Key+"' http://check.test/v1/ping")
	require.Len(t, again.SignIns, 5)
	for _, signIn := range again.SignIns {
		assert.Contains(t, printed.String(), "http://console.test"+signIn.Path)
		link, err := url.Parse(signIn.Path)
		require.NoError(t, err)
		session, err := auth.New(store).SignInDemo(ctx, link.Query().Get(auth.LinkParameter))
		require.NoError(t, err)
		who, err := auth.New(store).Identify(ctx, session.Secret)
		require.NoError(t, err)
		assert.Equal(t, "Demo "+string(signIn.Role), who.User.Name)
		assert.False(t, who.User.HasPassword)
	}

	// A visitor deactivates both managers and the viewer, and a grant is due again.
	people, err := auth.New(store).Users(ctx, admin, auth.UserFilter{Roles: []access.Role{access.Manager, access.Viewer}, Limit: 10})
	require.NoError(t, err)
	for _, person := range people {
		_, err = auth.New(store).EditUser(ctx, admin, person.ID, auth.UserEdit{Active: new(false)})
		require.NoError(t, err)
	}
	_, err = grants.New(store).Revoke(ctx, admin, after["fizzlepop"].Grants[0].ID)
	require.NoError(t, err)
	again, err = demo.Prepare(ctx, store)
	require.NoError(t, err)
	assert.Len(t, again.SignIns, 3)
	assert.Len(t, standings(t, store)["fizzlepop"].Grants, 1)
}

func TestRefusesADatabaseWithOtherData(t *testing.T) {
	t.Parallel()
	for name, fill := range map[string]func(context.Context, *change.Store) error{
		"Headroom's": func(ctx context.Context, store *change.Store) error {
			_, err := plans.New(store).Put(ctx, admin, "real", plans.Input{Name: "Real"})
			return err
		},
		"another program's": func(ctx context.Context, store *change.Store) error {
			_, err := store.Pool.Exec(ctx, `CREATE TABLE "Orders" AS SELECT 1 AS id`)
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			store, _ := testenv.Store(t)
			require.NoError(t, fill(t.Context(), store))
			_, err := demo.Prepare(t.Context(), store)
			require.ErrorContains(t, err, "holds other data")
			requireUntouched(t, store)
		})
	}
}

func requireUntouched(t *testing.T, store *change.Store) {
	t.Helper()
	var touched bool
	require.NoError(t, store.Pool.QueryRow(t.Context(), "SELECT demo OR EXISTS (SELECT FROM users) FROM install").Scan(&touched))
	require.False(t, touched)
}
