package grants_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/testenv"
	"github.com/headroom/headroom/internal/usage"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var admin = access.System()

type fixture struct {
	*grants.Service
	t     *testing.T
	store *change.Store
	clock *testenv.Clock
	// account is on the plan "pro", which is priced; the plan "free" is not.
	account int64
}

func setUp(t *testing.T) fixture {
	t.Helper()
	store, clock := testenv.Store(t)
	for slug, price := range map[string]*plans.Price{"free": nil, "pro": {Currency: "USD"}} {
		_, err := plans.New(store).Put(t.Context(), admin, slug, plans.Input{Name: slug, Price: price})
		require.NoError(t, err)
	}
	f := fixture{Service: grants.New(store), t: t, store: store, clock: clock}
	f.account = f.addAccount("acme", "pro")
	return f
}

func (f fixture) addAccount(slug, plan string) int64 {
	f.t.Helper()
	account, err := accounts.New(f.store).Put(f.t.Context(), admin, slug, accounts.Input{Name: &slug, Plan: &plan})
	require.NoError(f.t, err)
	return account.ID
}

func (f fixture) in(hours int) *time.Time {
	return new(f.store.Now().Add(time.Duration(hours) * time.Hour))
}

func (f fixture) create(in grants.Input) grants.Status {
	f.t.Helper()
	in.Reason = "launch"
	outcome, err := f.Submit(f.t.Context(), admin, f.account, in)
	require.NoError(f.t, err)
	return *outcome.Grant
}

func (f fixture) get(id int64) grants.Status {
	f.t.Helper()
	status, err := f.Get(f.t.Context(), admin, id)
	require.NoError(f.t, err)
	return status
}

// use writes a grant's counter as the ledger does, with two calls.
func (f fixture) use(id int64, kind usage.Kind, total int64) {
	f.t.Helper()
	_, err := f.store.Pool.Exec(f.t.Context(), `
		INSERT INTO usage_counters (account_id, period, kind, ref, since, total, calls, gen, gen_units, dirty, updated_at)
		VALUES ($1, 0, $2, $3, 0, $4, 2, 0, 0, false, $5)`, f.account, kind, id, total, f.store.Now())
	require.NoError(f.t, err)
}

func (f fixture) loaded(accountIDs ...int64) (ids []int64) {
	f.t.Helper()
	list, err := grants.Load(f.t.Context(), f.store.Pool, accountIDs, f.store.Now())
	require.NoError(f.t, err)
	for _, g := range list {
		ids = append(ids, g.ID)
	}
	return ids
}

// touched returns the accounts that nodes are told to read again by fn.
func (f fixture) touched(fn func()) []int64 {
	f.t.Helper()
	version, err := change.Version(f.t.Context(), f.store.Pool)
	require.NoError(f.t, err)
	fn()
	ids, err := change.Since(f.t.Context(), f.store.Pool, version)
	require.NoError(f.t, err)
	return ids[change.Account]
}
