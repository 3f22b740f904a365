package accounts_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/fault"
)

func (f fixture) list(actor access.Actor, filter accounts.Filter) (slugs []string, next string) {
	f.t.Helper()
	page, next, err := f.List(f.t.Context(), actor, filter)
	require.NoError(f.t, err)
	for _, account := range page {
		slugs = append(slugs, account.Slug)
	}
	return slugs, next
}

func TestRoles(t *testing.T) {
	t.Parallel()
	f, ctx := setUp(t), t.Context()
	ids := map[string]int64{"acme": f.put("acme", onPro).ID, "other": f.put("other", onPro).ID}
	partner := access.Actor{Role: access.Partner, Accounts: map[int64]access.Membership{ids["acme"]: access.Owner}}
	for _, tt := range []struct {
		actor access.Actor
		slug  string
		// A code of 0 is success.
		read, write fault.Code
	}{
		{access.Actor{}, "acme", fault.Unauthenticated, fault.Unauthenticated},
		{access.Actor{Role: access.Service}, "acme", fault.Forbidden, fault.Forbidden},
		{access.Actor{Role: access.Service}, "none", fault.Forbidden, fault.Forbidden},
		{access.Actor{Role: access.Viewer}, "acme", 0, fault.Forbidden},
		{access.Actor{Role: access.Billing}, "\x00", fault.NotFound, fault.Forbidden},
		{partner, "acme", 0, fault.Forbidden},
		{partner, "other", fault.NotFound, fault.NotFound},
		{partner, "none", fault.NotFound, fault.NotFound},
	} {
		var reads [5]error
		_, reads[0] = f.Get(ctx, tt.actor, tt.slug)
		_, reads[1] = f.GetByID(ctx, tt.actor, ids[tt.slug])
		_, reads[2] = f.Plan(ctx, tt.actor, tt.slug)
		_, reads[3] = f.Periods(ctx, tt.actor, tt.slug, time.Time{}, time.Time{})
		_, _, reads[4] = f.PlanChanges(ctx, tt.actor, tt.slug, "", 0)
		for _, err := range reads {
			if tt.read == 0 {
				assert.NoError(t, err)
			} else {
				assertFault(t, err, tt.read)
			}
		}
		var writes [4]error
		_, writes[0] = f.Put(ctx, tt.actor, tt.slug, f.input(onPro))
		_, writes[1] = f.Archive(ctx, tt.actor, tt.slug)
		_, writes[2] = f.ChangePlan(ctx, tt.actor, tt.slug, accounts.PlanChangeInput{Plan: "free", Effective: "now"})
		_, writes[3] = f.CancelPlanChange(ctx, tt.actor, tt.slug, 1)
		for _, err := range writes {
			assertFault(t, err, tt.write)
		}
	}

	_, foreign := f.Get(ctx, partner, "other")
	_, missing := f.Get(ctx, partner, "none")
	assert.Equal(t, missing, foreign, "nothing tells another's account from none")
	slugs, _ := f.list(partner, accounts.Filter{})
	assert.Equal(t, []string{"acme"}, slugs)
	slugs, _ = f.list(access.Actor{Role: access.Partner}, accounts.Filter{})
	assert.Empty(t, slugs)
	_, _, err := f.List(ctx, access.Actor{Role: access.Service}, accounts.Filter{})
	assertFault(t, err, fault.Forbidden)
}

func TestList(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	managerID := f.user(access.Manager)
	f.put("cargo", `{"name":"100% Freight","plan":"pro"}`)
	f.put("acme", fmt.Sprintf(`{"name":"Acme Cargo","plan":"free","manager_id":"%d"}`, managerID))
	f.put("baeckerei", `{"name":"Über Brot","plan":"euro"}`)

	slugs, next := f.list(admin, accounts.Filter{Limit: 2})
	assert.Equal(t, []string{"acme", "baeckerei"}, slugs)
	slugs, next = f.list(admin, accounts.Filter{Limit: 1, After: next})
	assert.Equal(t, []string{"cargo"}, slugs)
	assert.Empty(t, next)
	for search, want := range map[string][]string{"CARGO": {"acme", "cargo"}, "%": {"cargo"}, "_": nil, "über": {"baeckerei"}} {
		slugs, _ = f.list(admin, accounts.Filter{Search: " " + search + " "})
		assert.Equal(t, want, slugs, search)
	}
	slugs, _ = f.list(admin, accounts.Filter{ManagerID: managerID})
	assert.Equal(t, []string{"acme"}, slugs)
	_, _, err := f.List(t.Context(), admin, accounts.Filter{Search: "\xff", After: "\x00", Limit: 1001})
	assertFault(t, err, fault.Invalid, "cursor", "limit", "search")
}

func TestArchive(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	f.put("acme", `{"name":"Acme","plan":"pro","ends_at":"2027-03-11T12:00:00Z"}`)
	_, err := f.Archive(t.Context(), manager, "acme")
	assertFault(t, err, fault.Conflict, "ends_at")

	f.clock.Advance(day)
	for range 2 {
		archived, err := f.Archive(t.Context(), manager, "acme")
		require.NoError(t, err)
		assert.True(t, archived.Archived)
	}
	assert.Equal(t, []string{"account.create", "account.archive"}, f.actions())
	assertFault(t, f.tryPut("acme", `{"ends_at":null}`), fault.Conflict, "slug")
	assertFault(t, f.tryMove("acme", "free", "now"), fault.Conflict, "slug")
	slugs, _ := f.list(admin, accounts.Filter{})
	assert.Empty(t, slugs)
	slugs, _ = f.list(admin, accounts.Filter{Archived: true})
	assert.Equal(t, []string{"acme"}, slugs)
	archived, err := f.Get(t.Context(), admin, "acme")
	require.NoError(t, err)
	all, err := accounts.Load(t.Context(), f.store.Pool, []int64{archived.ID})
	require.NoError(t, err)
	require.Len(t, all, 1)
	assert.True(t, all[0].Archived)
}
