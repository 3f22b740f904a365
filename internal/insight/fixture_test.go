package insight_test

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/enforce/policy"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/insight"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/testenv"
	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/internal/usage/series"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const day = 24 * time.Hour

var admin = access.System()

// fixture starts at noon on 10 March 2027, and so do its accounts' periods.
type fixture struct {
	*insight.Service
	t     *testing.T
	store *change.Store
	clock *testenv.Clock
	cache *policy.Cache
}

func newFixture(t *testing.T) fixture {
	store, clock := testenv.Store(t)
	return fixture{insight.New(store), t, store, clock, policy.New(store.Pool, clock.Now, nil)}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (f fixture) plan(slug string, in plans.Input) {
	in.Name = slug
	must(plans.New(f.store).Put(f.t.Context(), admin, slug, in))
}

func (f fixture) account(slug, plan string) *accounts.Account {
	return new(must(accounts.New(f.store).Put(f.t.Context(), admin, slug, accounts.Input{Name: &slug, Plan: &plan})).Account)
}

func (f fixture) grant(account *accounts.Account, in grants.Input, lasts time.Duration) {
	in.Reason, in.EndsAt = "a test", new(f.clock.Now().Add(lasts))
	must(grants.New(f.store).Submit(f.t.Context(), admin, account.ID, in))
}

// post writes entries of now, under the terms that enforcement would use.
func (f fixture) post(entries ...usage.Entry) {
	ctx, now := f.t.Context(), f.clock.Now()
	require.NoError(f.t, f.cache.Sync(ctx))
	require.NoError(f.t, pgx.BeginFunc(ctx, f.store.Pool, func(tx pgx.Tx) error {
		return usage.Post(ctx, tx, now, func(each func(*usage.Entry)) error {
			for _, e := range entries {
				cached, _ := f.cache.Account(e.Account)
				terms := cached.Terms(now.UnixMilli(), 0)
				e.Period, e.Minute, e.Tariff, e.Allowances = terms.Period, now.Unix()/60, terms.Tariff, terms.Allowances
				each(&e)
			}
			return nil
		})
	}))
}

func used(account *accounts.Account, units int64) usage.Entry {
	return usage.Entry{Origin: usage.Origin{Account: account.ID}, Calls: units, Unclassed: units}
}

func refused(account *accounts.Account, reason client.Reason, calls int64) usage.Entry {
	return usage.Entry{Origin: usage.Origin{Account: account.ID, Outcome: usage.Refused, Reason: reason, Limit: "burst"}, Calls: calls}
}

// review does what the jobs would.
func (f fixture) review() {
	require.NoError(f.t, series.New(f.store).RollUp(f.t.Context()))
	require.NoError(f.t, f.Review(f.t.Context()))
}

// today lists the concerns as "kind account", and checks each group's count.
func (f fixture) today(q insight.Query) (lines []string) {
	for _, g := range must(f.Today(f.t.Context(), admin, q)).Groups {
		require.Len(f.t, g.Concerns, int(g.Total))
		for _, c := range g.Concerns {
			lines = append(lines, string(c.Kind)+" "+c.Account)
		}
	}
	return lines
}
