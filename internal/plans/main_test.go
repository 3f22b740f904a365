package plans_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var admin = access.System()

type fixture struct {
	t        *testing.T
	store    *change.Store
	clock    *testenv.Clock
	plans    *plans.Service
	accounts *accounts.Service
}

func setUp(t *testing.T) fixture {
	store, clock := testenv.Store(t)
	return fixture{t, store, clock, plans.New(store), accounts.New(store)}
}

func decode[T any](t *testing.T, body string) (value T) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(body))
	decoder.DisallowUnknownFields()
	require.NoError(t, decoder.Decode(&value), body)
	return value
}

func (f fixture) tryPut(slug, body string) error {
	_, err := f.plans.Put(f.t.Context(), admin, slug, decode[plans.Input](f.t, body))
	return err
}

func (f fixture) put(slug, body string) plans.Saved {
	f.t.Helper()
	saved, err := f.plans.Put(f.t.Context(), admin, slug, decode[plans.Input](f.t, body))
	require.NoError(f.t, err)
	return saved
}

func (f fixture) account(slug, body string) {
	f.t.Helper()
	_, err := f.accounts.Put(f.t.Context(), admin, slug, decode[accounts.Input](f.t, body))
	require.NoError(f.t, err)
}

func (f fixture) changePlan(account, plan, effective string) accounts.PlanChange {
	f.t.Helper()
	made, err := f.accounts.ChangePlan(f.t.Context(), admin, account, accounts.PlanChangeInput{Plan: plan, Effective: effective})
	require.NoError(f.t, err)
	return made
}

func (f fixture) endpoints(body string) endpoints.Catalog {
	f.t.Helper()
	catalog, err := endpoints.New(f.store).Replace(f.t.Context(), admin, decode[endpoints.CatalogInput](f.t, body))
	require.NoError(f.t, err)
	return catalog
}

// actions returns what the audit log holds about plans.
func (f fixture) actions() (actions []string) {
	const query = `SELECT array_agg(action ORDER BY id) FROM audit_log WHERE action LIKE 'plan.%'`
	require.NoError(f.t, f.store.Pool.QueryRow(f.t.Context(), query).Scan(&actions))
	return actions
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
