package billing_test

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/enforce/policy"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/testenv"
	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/internal/usage/series"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var admin = access.System()

type fixture struct {
	*billing.Service
	t     *testing.T
	store *change.Store
	clock *testenv.Clock
}

func newFixture(t *testing.T) fixture {
	t.Helper()
	store, clock := testenv.Store(t)
	return fixture{Service: billing.New(store, series.New(store)), t: t, store: store, clock: clock}
}

func at(text string) time.Time {
	parsed, err := time.Parse(time.RFC3339, text)
	if err != nil {
		panic(err)
	}
	return parsed
}

func (f fixture) plan(slug string, quota *plans.Quota, price *plans.Price) {
	f.t.Helper()
	_, err := plans.New(f.store).Put(f.t.Context(), admin, slug, plans.Input{Name: "Plan " + slug, Quota: quota, Price: price})
	require.NoError(f.t, err)
}

func (f fixture) account(slug, plan string, in accounts.Input) *accounts.Account {
	f.t.Helper()
	if in.Plan = &plan; in.Name == nil {
		in.Name = &slug
	}
	saved, err := accounts.New(f.store).Put(f.t.Context(), admin, slug, in)
	require.NoError(f.t, err)
	return &saved.Account
}

func (f fixture) grant(account *accounts.Account, in grants.Input) int64 {
	f.t.Helper()
	in.Reason = "a private remark"
	made, err := grants.New(f.store).Submit(f.t.Context(), admin, account.ID, in)
	require.NoError(f.t, err)
	return made.Grant.ID
}

// post writes an entry of now, under the terms that enforcement would use.
func (f fixture) post(account *accounts.Account, e usage.Entry) {
	f.t.Helper()
	ctx, now := f.t.Context(), f.clock.Now()
	cache := policy.New(f.store.Pool, f.clock.Now, nil)
	require.NoError(f.t, cache.Sync(ctx))
	cached, _ := cache.Account(account.ID)
	terms := cached.Terms(now.UnixMilli(), 0)
	e.Account, e.Period, e.Minute = account.ID, terms.Period, now.Unix()/60
	e.Tariff, e.Allowances = terms.Tariff, terms.Allowances
	require.NoError(f.t, pgx.BeginFunc(ctx, f.store.Pool, func(tx pgx.Tx) error {
		return usage.Post(ctx, tx, now, func(each func(*usage.Entry)) error {
			each(&e)
			return nil
		})
	}))
}

func (f fixture) use(account *accounts.Account, units int64) {
	f.t.Helper()
	f.post(account, usage.Entry{Calls: 1, Unclassed: units})
}

func (f fixture) usage(account *accounts.Account, when time.Time) billing.Usage {
	f.t.Helper()
	used, err := f.Usage(f.t.Context(), admin, account, when)
	require.NoError(f.t, err)
	return used
}
