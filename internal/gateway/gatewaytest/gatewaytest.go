// Package gatewaytest sets up a small installation on real stores, for the
// tests of the ways in.
package gatewaytest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage"
)

// Partner is the account "acme" with one key.
type Partner struct {
	Key   string
	KeyID int64

	store   *change.Store
	account accounts.Account
}

// Seed makes a partner who may spend burst units an hour and 10,000 a period.
// GET /reports/{id} costs 20, /blocked is blocked, /health is public, and any
// other call costs 1.
func Seed(t testing.TB, store *change.Store, burst int64) *Partner {
	t.Helper()
	ctx, admin := t.Context(), access.System()
	_, err := endpoints.New(store).Replace(ctx, admin, endpoints.CatalogInput{Endpoints: []endpoints.Input{
		{Method: "GET", Path: "/reports/{id}", Cost: new(int64(20))},
		{Method: "GET", Path: "/blocked"},
		{Method: "GET", Path: "/health", Public: true},
	}})
	require.NoError(t, err)
	_, err = plans.New(store).Put(ctx, admin, "pro", plans.Input{
		Name:      "Pro",
		Limits:    []plans.Limit{{Name: "burst", Limit: burst, WindowSeconds: 3600}},
		Quota:     &plans.Quota{Units: 10_000},
		Overrides: []plans.Override{{Method: "GET", Path: "/blocked", Blocked: true}},
	})
	require.NoError(t, err)
	saved, err := accounts.New(store).Put(ctx, admin, "acme", accounts.Input{Name: new("Acme"), Plan: new("pro")})
	require.NoError(t, err)
	issued, err := keys.New(store).Create(ctx, admin, saved.ID, keys.Input{Name: "prod"})
	require.NoError(t, err)
	return &Partner{Key: *issued.Secret, KeyID: issued.ID, store: store, account: saved.Account}
}

// Billed returns the units that the ledger holds for the current period.
func (p *Partner) Billed(t testing.TB) int64 {
	t.Helper()
	current := usage.AccountPeriod{Account: p.account.ID, Period: p.account.Calendar.At(p.store.Now()).Start.Unix()}
	totals, err := usage.ReadTotals(t.Context(), p.store.Pool, []usage.AccountPeriod{current})
	require.NoError(t, err)
	return totals[current].Units()
}
