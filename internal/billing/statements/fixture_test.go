package statements_test

import (
	"context"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/billing/statements"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/enforce/policy"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/testenv"
	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/internal/usage/series"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const day = 24 * time.Hour

var admin = access.System()

type fixture struct {
	*statements.Service
	t        *testing.T
	store    *change.Store
	clock    *testenv.Clock
	accounts *accounts.Service
	policy   *policy.Cache
}

// newFixture stands at 1 March 2027 UTC. It has the plan pro: 100 USD a month
// for 1,000 units, and 0.01 for each further one.
func newFixture(t *testing.T) fixture {
	t.Helper()
	store, clock := testenv.Store(t)
	clock.Set(at("2027-03-01T00:00:00Z"))
	f := fixture{Service: node(store), t: t, store: store, clock: clock, accounts: accounts.New(store), policy: policy.New(store.Pool, clock.Now, nil)}
	f.plan("pro", &plans.Quota{Units: 1000, Overage: plans.Bill}, &plans.Price{Currency: "USD", Base: "100", OveragePerUnit: "0.01"})
	return f
}

func node(store *change.Store) *statements.Service {
	return statements.New(store, billing.New(store, series.New(store)))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func at(text string) time.Time { return must(time.Parse(time.RFC3339, text)).UTC() }

func caughtUp(context.Context) error { return nil }

func (f fixture) plan(slug string, quota *plans.Quota, price *plans.Price) {
	must(plans.New(f.store).Put(f.t.Context(), admin, slug, plans.Input{Name: "Plan " + slug, Quota: quota, Price: price}))
}

func (f fixture) account(slug, plan string, in accounts.Input) int64 {
	in.Name, in.Plan = &slug, &plan
	return must(f.accounts.Put(f.t.Context(), admin, slug, in)).ID
}

// call returns a call of now, under the terms that enforcement would give it.
func (f fixture) call(accountID, units int64) usage.Entry {
	f.t.Helper()
	require.NoError(f.t, f.policy.Sync(f.t.Context()))
	account, _ := f.policy.Account(accountID)
	terms := account.Terms(f.clock.Now().UnixMilli(), 0)
	return usage.Entry{
		Origin: usage.Origin{Account: accountID, Period: terms.Period, Minute: f.clock.Now().Unix() / 60},
		Tariff: terms.Tariff, Allowances: terms.Allowances, Calls: 1, Unclassed: units,
	}
}

func (f fixture) postIn(tx pgx.Tx, e usage.Entry) error {
	return usage.Post(f.t.Context(), tx, f.clock.Now(), func(each func(*usage.Entry)) error {
		each(&e)
		return nil
	})
}

// post lets a call reach the ledger now.
func (f fixture) post(e usage.Entry) {
	f.t.Helper()
	require.NoError(f.t, pgx.BeginFunc(f.t.Context(), f.store.Pool, func(tx pgx.Tx) error { return f.postIn(tx, e) }))
}

func (f fixture) use(accountID, units int64) { f.post(f.call(accountID, units)) }

func (f fixture) freezeAt(when string) {
	f.t.Helper()
	f.clock.Set(at(when))
	require.NoError(f.t, f.Freeze(f.t.Context(), caughtUp))
}

// statements returns an account's statements in order, or all for "".
func (f fixture) statements(slug string) (all []statements.Statement) {
	f.t.Helper()
	for s, err := range f.All(f.t.Context(), admin, statements.Filter{Account: slug}) {
		require.NoError(f.t, err)
		all = append(all, s)
	}
	return all
}

func (f fixture) totals(slug string) (totals []string) {
	f.t.Helper()
	for _, s := range f.statements(slug) {
		totals = append(totals, s.TotalAmount)
	}
	return totals
}

func (f fixture) acmeAdjustments() []statements.Adjustment {
	f.t.Helper()
	page, _, err := f.Adjustments(f.t.Context(), admin, statements.AdjustmentFilter{Account: "acme"}, "", 0)
	require.NoError(f.t, err)
	return page
}

func described(s statements.Statement) (lines []string) {
	for _, l := range s.Lines {
		lines = append(lines, l.Description+" | "+l.Quantity+" | "+l.Amount)
	}
	return lines
}
