package accounts_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	day   = 24 * time.Hour
	onPro = `{"name":"Acme","plan":"pro"}`
)

var (
	admin   = access.System()
	manager = access.Actor{Role: access.Manager}
)

// fixture starts with the plans free, pro and scale (in USD) and euro.
type fixture struct {
	*accounts.Service
	t     *testing.T
	store *change.Store
	// asAdmin makes an admin save accounts, in place of a manager.
	asAdmin bool
	clock   *testenv.Clock
	plans   *plans.Service
	// planIDs is by slug.
	planIDs map[string]int64
}

func setUp(t *testing.T) fixture {
	store, clock := testenv.Store(t)
	f := fixture{accounts.New(store), t, store, false, clock, plans.New(store), map[string]int64{}}
	f.price("free", nil)
	f.price("pro", &plans.Price{Currency: "USD", Base: "10"})
	f.price("scale", &plans.Price{Currency: "USD", Base: "20"})
	f.price("euro", &plans.Price{Currency: "EUR", Base: "10"})
	return f
}

func (f fixture) price(slug string, price *plans.Price) {
	f.t.Helper()
	saved, err := f.plans.Put(f.t.Context(), admin, slug, plans.Input{Name: "The " + slug, Price: price, Limits: []plans.Limit{
		{Name: "live", Limit: 10, WindowSeconds: 1}, {Name: "trial", Limit: 5, WindowSeconds: 1, Shadow: true},
	}})
	require.NoError(f.t, err)
	f.planIDs[slug] = saved.ID
}

func (f fixture) input(body string) (in accounts.Input) {
	require.NoError(f.t, json.Unmarshal([]byte(body), &in), body)
	return in
}

func (f fixture) putter() access.Actor {
	if f.asAdmin {
		return access.System()
	}
	return manager
}

func (f fixture) tryPut(slug, body string) error {
	_, err := f.Put(f.t.Context(), f.putter(), slug, f.input(body))
	return err
}

func (f fixture) put(slug, body string) accounts.Saved {
	f.t.Helper()
	saved, err := f.Put(f.t.Context(), f.putter(), slug, f.input(body))
	require.NoError(f.t, err)
	require.Equal(f.t, f.get(slug), &saved.Account, "Put returns what it stored")
	return saved
}

func (f fixture) get(slug string) *accounts.Account {
	f.t.Helper()
	account, err := f.Get(f.t.Context(), admin, slug)
	require.NoError(f.t, err)
	return &account
}

func (f fixture) tryMove(slug, plan, effective string) error {
	_, err := f.ChangePlan(f.t.Context(), manager, slug, accounts.PlanChangeInput{Plan: plan, Effective: effective})
	return err
}

func (f fixture) move(slug, plan, effective string) accounts.PlanChange {
	f.t.Helper()
	made, err := f.ChangePlan(f.t.Context(), manager, slug, accounts.PlanChangeInput{Plan: plan, Effective: effective})
	require.NoError(f.t, err)
	return made
}

func (f fixture) user(role access.Role) (id int64) {
	const query = `INSERT INTO users (email, name, role, created_at) VALUES ($1 || '@example.com', $1, $1, $2) RETURNING id`
	require.NoError(f.t, f.store.Pool.QueryRow(f.t.Context(), query, role, f.clock.Now()).Scan(&id))
	return id
}

// actions returns what the audit log holds about accounts.
func (f fixture) actions() (actions []string) {
	const query = `SELECT array_agg(action ORDER BY id) FROM audit_log WHERE account_id IS NOT NULL`
	require.NoError(f.t, f.store.Pool.QueryRow(f.t.Context(), query).Scan(&actions))
	return actions
}

func date(month time.Month, day, hour int) time.Time {
	return time.Date(2027, month, day, hour, 0, 0, 0, time.UTC)
}

// assertFault checks that err is of that kind, and names exactly those fields.
func assertFault(t *testing.T, err error, code fault.Code, fields ...string) {
	t.Helper()
	require.Error(t, err, "%v", fields)
	var named []string
	for _, field := range fault.From(err).Fields {
		named = append(named, field.Name)
	}
	assert.Equal(t, code, fault.From(err).Code, err)
	assert.Equal(t, fields, named, err)
}
