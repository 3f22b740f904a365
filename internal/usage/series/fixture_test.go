package series

import (
	"context"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/testenv"
	"github.com/headroom/headroom/internal/usage"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var admin = access.System()

type fixture struct {
	*Service
	ctx   context.Context
	db    *change.Store
	clock *testenv.Clock
}

func newFixture(t *testing.T) fixture {
	t.Helper()
	store, clock := testenv.Store(t)
	_, err := plans.New(store).Put(t.Context(), admin, "free", plans.Input{Name: "Free"})
	require.NoError(t, err)
	return fixture{Service: New(store), ctx: t.Context(), db: store, clock: clock}
}

func at(text string) time.Time {
	parsed, err := time.Parse(time.RFC3339, text)
	if err != nil {
		panic(err)
	}
	return parsed
}

func (f fixture) account(t require.TestingT, slug, zone string, anchor time.Time) *accounts.Account {
	saved, err := accounts.New(f.db).Put(f.ctx, admin, slug, accounts.Input{Name: &slug, Plan: new("free"), TimeZone: &zone, BillingAnchor: &anchor})
	require.NoError(t, err)
	return &saved.Account
}

// allowed returns one call that drew units from the plan.
func allowed(account *accounts.Account, when time.Time, units int64) usage.Entry {
	start := account.Calendar.At(when).Start.Unix()
	return usage.Entry{
		Origin: usage.Origin{Account: account.ID, Period: start, Minute: when.Unix() / 60}, Calls: 1,
		Draws: []usage.Draw{{Counter: usage.Counter{Account: account.ID, Period: start, Kind: usage.Included}, Units: units}},
	}
}

func limited(account *accounts.Account, when time.Time, outcome usage.Outcome, limit string, calls int64) usage.Entry {
	e := allowed(account, when, 0)
	e.Outcome, e.Reason, e.Limit, e.Calls, e.Draws = outcome, client.RateLimited, limit, calls, nil
	return e
}

func (f fixture) flush(entries ...usage.Entry) error {
	return pgx.BeginFunc(f.ctx, f.db.Pool, func(tx pgx.Tx) error {
		return usage.Post(f.ctx, tx, f.clock.Now(), func(each func(*usage.Entry)) error {
			for i := range entries {
				each(&entries[i])
			}
			return nil
		})
	})
}

func (f fixture) rollUp(t require.TestingT, entries ...usage.Entry) {
	require.NoError(t, f.flush(entries...))
	require.NoError(t, f.RollUp(f.ctx))
}

func (f fixture) count(t require.TestingT, from string) (n int64) {
	require.NoError(t, f.db.Pool.QueryRow(f.ctx, "SELECT count(*) FROM "+from).Scan(&n))
	return n
}

// busy returns the units of the points that have any, by their local start.
func busy(points []Point) map[string]int64 {
	units := map[string]int64{}
	for _, p := range points {
		if p.Units != 0 {
			units[p.Start.Format(time.RFC3339)] = p.Units
		}
	}
	return units
}
