package plans_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/plans"
)

func priced(currency string) string {
	return fmt.Sprintf(`{"name":"Priced","price":{"currency":%q,"base":"1"}}`, currency)
}

func TestRoles(t *testing.T) {
	t.Parallel()
	f, ctx := setUp(t), t.Context()
	f.put("pro", `{"name":"Pro"}`)
	for _, role := range []access.Role{access.Manager, access.Billing, access.Viewer, access.Service, access.Partner} {
		actor := access.Actor{Role: role}
		_, err := f.plans.Put(ctx, actor, "pro", plans.Input{Name: "Mine"})
		assertFault(t, err, fault.Forbidden)
		_, err = f.plans.Archive(ctx, actor, "pro")
		assertFault(t, err, fault.Forbidden)

		_, getErr := f.plans.Get(ctx, actor, "pro")
		_, _, listErr := f.plans.List(ctx, actor, plans.Filter{})
		_, warningsErr := f.plans.Warnings(ctx, actor)
		for _, err := range []error{getErr, listErr, warningsErr} {
			if role == access.Service || role == access.Partner {
				assertFault(t, err, fault.Forbidden)
			} else {
				assert.NoError(t, err, role)
			}
		}
	}
	for _, slug := range []string{"other", "\x00\xff"} {
		_, err := f.plans.Get(ctx, admin, slug)
		assertFault(t, err, fault.NotFound)
	}
}

func TestListCountsOpenAccounts(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	counts := func(filter plans.Filter) (map[string]int64, string) {
		page, next, err := f.plans.List(t.Context(), admin, filter)
		require.NoError(t, err)
		found := map[string]int64{}
		for _, plan := range page {
			found[plan.Slug] = plan.Accounts
		}
		return found, next
	}
	for _, slug := range []string{"c", "a", "b", "old"} {
		f.put(slug, `{"name":"Plan"}`)
	}
	_, err := f.plans.Archive(t.Context(), admin, "old")
	require.NoError(t, err)
	for _, slug := range []string{"stays", "moved", "leaving"} {
		f.account(slug, `{"name":"Partner","plan":"a"}`)
	}
	f.account("closed", `{"name":"Partner","plan":"a","ends_at":"2027-03-10T12:00:00Z"}`)
	f.changePlan("moved", "c", "now")
	f.changePlan("moved", "b", "now")
	f.changePlan("leaving", "c", "next_period")

	page, next := counts(plans.Filter{Limit: 2})
	assert.Equal(t, map[string]int64{"a": 2, "b": 1}, page)
	page, next = counts(plans.Filter{Limit: 1, After: next})
	assert.Equal(t, map[string]int64{"c": 0}, page)
	assert.Empty(t, next)
	page, _ = counts(plans.Filter{After: "z"})
	assert.Empty(t, page)
	f.clock.Advance(31 * 24 * time.Hour)
	page, _ = counts(plans.Filter{Archived: true})
	assert.Equal(t, map[string]int64{"a": 1, "b": 1, "c": 1, "old": 0}, page)

	_, _, err = f.plans.List(t.Context(), admin, plans.Filter{After: "\x00", Limit: -1})
	assertFault(t, err, fault.Invalid, "cursor", "limit")
}

func TestArchive(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	archive := func(slug string) error {
		_, err := f.plans.Archive(t.Context(), admin, slug)
		return err
	}
	f.put("old", `{"name":"Old"}`)
	f.put("new", `{"name":"New"}`)
	f.account("acme", `{"name":"Acme","plan":"old"}`)
	f.changePlan("acme", "new", "next_period")
	assertFault(t, archive("old"), fault.Conflict)
	assert.ErrorContains(t, archive("new"), "acme")

	f.clock.Advance(31 * 24 * time.Hour)
	require.NoError(t, archive("old"))
	require.NoError(t, archive("old"))
	assert.Equal(t, []string{"plan.create", "plan.create", "plan.archive"}, f.actions())
	assertFault(t, f.tryPut("old", `{"name":"Again"}`), fault.Conflict, "slug")
	all, err := plans.Load(t.Context(), f.store.Pool, nil)
	require.NoError(t, err)
	require.Len(t, all, 2)
	assert.True(t, all[1].Archived)
	none, err := plans.Load(t.Context(), f.store.Pool, []int64{})
	require.NoError(t, err)
	assert.Empty(t, none)
}

func TestArchiveAndANewAccountNeverBothSucceed(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	for i := range 15 {
		slug := fmt.Sprint("p", i)
		f.put(slug, `{"name":"Plan"}`)
		var archiveErr, createErr error
		var both sync.WaitGroup
		both.Go(func() { _, archiveErr = f.plans.Archive(t.Context(), admin, slug) })
		both.Go(func() {
			_, createErr = f.accounts.Put(t.Context(), admin, slug, accounts.Input{Name: &slug, Plan: &slug})
		})
		both.Wait()
		if archiveErr == nil {
			assertFault(t, createErr, fault.Conflict, "plan")
		} else {
			assertFault(t, archiveErr, fault.Conflict)
			assert.NoError(t, createErr)
		}
	}
}

func TestEditGivesNoAccountASecondCurrency(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	f.put("pro", priced("EUR"))
	f.put("pro", priced("USD"))
	f.put("free", `{"name":"Free"}`)
	f.account("acme", `{"name":"Acme","plan":"pro"}`)
	assertFault(t, f.tryPut("pro", priced("EUR")), fault.Conflict, "price.currency")

	f.clock.Advance(time.Hour)
	f.put("pro", `{"name":"Free for now"}`)
	assertFault(t, f.tryPut("pro", priced("EUR")), fault.Conflict, "price.currency")
	f.changePlan("acme", "free", "next_period")
	assertFault(t, f.tryPut("free", priced("EUR")), fault.Conflict, "price.currency")
	f.put("free", priced("USD"))

	f.clock.Advance(31 * 24 * time.Hour)
	f.put("pro", priced("EUR"))
	f.put("free", `{"name":"Free"}`)
	f.put("free", priced("USD"))
}

func TestPrivatePlan(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	f.put("pro", `{"name":"Pro"}`)
	f.account("acme", `{"name":"Acme","plan":"pro"}`)
	f.account("other", `{"name":"Other","plan":"pro"}`)
	const private = `{"name":"Deal","private_to":"acme"}`
	assertFault(t, f.tryPut("pro", private), fault.Conflict, "private_to")

	assert.Equal(t, "acme", f.put("deal", private).PrivateTo)
	f.changePlan("acme", "deal", "now")
	f.put("deal", `{"name":"Better deal","private_to":"acme"}`)
	assertFault(t, f.tryPut("deal", `{"name":"Deal","private_to":"other"}`), fault.Conflict, "private_to")
	_, err := f.accounts.ChangePlan(t.Context(), admin, "other", accounts.PlanChangeInput{Plan: "deal", Effective: "now"})
	assertFault(t, err, fault.Conflict, "plan")
	_, err = f.accounts.Put(t.Context(), admin, "third", accounts.Input{Name: new("Third"), Plan: new("deal")})
	assertFault(t, err, fault.Conflict, "plan")
}
