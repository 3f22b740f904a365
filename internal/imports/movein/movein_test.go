package movein

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var admin = access.System()

const first, second, third = "first-made-up-secret", "second-made-up-secret", "third-made-up-secret"

type fixture struct {
	*Service
	t *testing.T
}

// newFixture has the plan pro, which blocks after 2,000 units, a manager and a viewer.
func newFixture(t *testing.T) fixture {
	t.Helper()
	store, clock := testenv.Store(t)
	enforcer, err := enforce.Open(t.Context(), enforce.Config{
		Pool: store.Pool, RedisURL: testenv.NewRedis(t).URL, Clock: clock.Now, RedisTimeout: time.Minute, Logger: slog.New(slog.DiscardHandler),
	})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, enforcer.Close(context.Background())) })
	store.Published = enforcer.Sync
	_, err = plans.New(store).Put(t.Context(), admin, "pro", plans.Input{Name: "Pro plan", Quota: &plans.Quota{Units: 2000}})
	require.NoError(t, err)
	for _, role := range []access.Role{access.Manager, access.Viewer} {
		_, _, err = auth.New(store).CreateUser(t.Context(), admin, auth.NewUser{Email: string(role) + "@example.com", Name: "Test", Role: role})
		require.NoError(t, err)
	}
	return fixture{New(store, enforcer), t}
}

func (f fixture) try(text string, dryRun bool) (Result, error) {
	file, err := f.Read(f.t.Context(), admin, strings.NewReader(text))
	if err != nil {
		return Result{}, err
	}
	return f.Import(f.t.Context(), admin, file, dryRun)
}

func (f fixture) run(text string, dryRun bool) Result {
	f.t.Helper()
	result, err := f.try(text, dryRun)
	require.NoError(f.t, err)
	return result
}

// state sums up all that an import writes.
func (f fixture) state() (state string) {
	f.t.Helper()
	require.NoError(f.t, f.store.Pool.QueryRow(f.t.Context(), `SELECT concat_ws(' ',
		(SELECT count(*) FROM accounts), (SELECT count(*) FROM keys), (SELECT coalesce(sum(total), 0) FROM usage_counters),
		(SELECT count(*) FROM audit_log WHERE action = 'account.move_in'))`).Scan(&state))
	return state
}

func (f fixture) check(key string) client.Decision {
	f.t.Helper()
	decision, err := f.enforcer.Check(f.t.Context(), client.Request{Key: key, Method: "GET", Path: "/"})
	require.NoError(f.t, err)
	return decision
}

var partners = fmt.Sprintf(`account,name,plan,time_zone,billing_anchor,manager,used,key_name,key_secret,key_sha256,key_cap
acme,'=Acme,pro,Europe/Berlin,2026-01-31,Manager@example.com,"1,999",live,%s,,
globex,Globex,Pro plan,,2026-01-10,,2500,,%s,,
ACME,,,,,,1999,test,,%X,0
quiet,Quiet,pro
`, first, third, keys.Hash(second))

func TestThePreviewCountsTheStatementsOfPastPeriods(t *testing.T) {
	t.Parallel()
	const file = "account,name,plan,billing_anchor,starts_at\nold,Old,pro,2026-01-01,2026-12-15\nnew,New,pro,2026-01-01,\n"
	assert.Equal(t, 3, newFixture(t).run(file, true).Statements)
}

func TestMovedKeysWorkAndUsageCountsOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	preview := f.run(partners, true)
	assert.Equal(t, "0 0 0 0", f.state())
	assert.Equal(t, preview, f.run(partners, false))
	assert.Equal(t, []Count{{Added: 3}, {Added: 3}, {Added: 2}}, []Count{preview.Accounts, preview.Keys, preview.Usage})
	assert.Equal(t, 1, preview.OverQuota)
	assert.Equal(t, "2027-02-27T23:00:00Z", preview.Sample[0].PeriodStart.Format(time.RFC3339))
	assert.Equal(t, "3 3 4499 3", f.state())

	again := f.run(partners, false)
	assert.Equal(t, []Count{{Kept: 3}, {Kept: 3}, {Kept: 2}}, []Count{again.Accounts, again.Keys, again.Usage})
	assert.Equal(t, "3 3 4499 3", f.state())

	acme, err := accounts.New(f.store).Get(t.Context(), admin, "acme")
	require.NoError(t, err)
	assert.Equal(t, "=Acme", acme.Name)
	assert.NotNil(t, acme.ManagerID)
	assert.Equal(t, client.KeyCapExceeded, f.check(second).Reason)
	assert.Equal(t, "acme", f.check(first).Account)
	assert.Equal(t, client.QuotaExceeded, f.check(first).Reason)
	assert.Equal(t, client.QuotaExceeded, f.check(third).Reason)
}

func TestAGuestWithAManagersEmailDoesNotHideTheManager(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.run("account,name,plan\nhost,Host,pro\n", false)
	_, err := f.store.Pool.Exec(t.Context(), `INSERT INTO users (email, name, role, guest_of, created_at)
		SELECT 'manager@example.com', 'Guest', 'partner', id, created_at FROM accounts`)
	require.NoError(t, err)
	assert.Equal(t, 1, f.run("account,name,plan,manager\nacme,Acme,pro,manager@example.com\n", false).Accounts.Added)
}

func TestUsageCanFollowTheKeysAtCutOver(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.run("account,name,plan,used,key\nacme,Acme,pro,0,"+first, false)
	assert.True(t, f.check(first).Allowed)
	assert.Equal(t, Count{Added: 1}, f.run("account,used\nacme,1998", false).Usage)
	assert.True(t, f.check(first).Allowed)
	assert.Equal(t, client.QuotaExceeded, f.check(first).Reason)
}

func TestTwoImportsAtOnceImportOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	var both sync.WaitGroup
	for range 2 {
		both.Go(func() {
			_, err := f.try(partners, false)
			assert.NoError(t, err)
		})
	}
	both.Wait()
	assert.Equal(t, "3 3 4499 3", f.state())
}

func TestEveryProblemIsNamedAndNothingIsImported(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.run(partners, false)
	rows := [][2]string{
		{"good,Good,pro,,,,0,good-made-up-secret", ""},
		{"good,,,,,,,good-made-up-secret", "H (key_secret) is the same key as in row 2"},
		{"Bad Slug,Bad,pro", "A (account) must be 1 to 63"},
		{",,,,,,,lost-made-up-secret", "A (account) is required"},
		{"a,,pro", "B (name) is required"},
		{"b,B,gold", `C (plan) holds "gold", which is no plan's slug`},
		{"c,C,shifted-made-up-secret", "C (plan) holds a text of 22 characters"},
		{"d,D,pro,Berlin", "D (time_zone) must be an IANA"},
		{"e,E,pro,,01/02/2027", `E (starts_at) holds "01/02/2027", which is ambiguous`},
		{"f,F,pro,,,viewer@example.com", "F (manager) must be the email"},
		{"g,G,pro,,,nobody@example.com", "F (manager) must be the email"},
		{"h,H,pro,,2027-04-01,,5", "G (used) has no period"},
		{"i,I,pro,,,,1", ""},
		{"i,,,,,,2", "G (used) differs from row 14"},
		{"j,J,pro,,,,,short", "H (key_secret) must be at least 16"},
		{"k,K,pro,,,,,1.23456789012346E+19", "H (key_secret) looks like a long number"},
		{"l,L,pro,,,,," + first, "H (key_secret) is already a key of another account"},
		{"m,M,pro,,,,,late-made-up-secret,2026-01-01", "I (key_expires_at) must be in the future"},
		{"n,N,pro,,,,,,2028-01-01", "H (key_secret) or key_sha256 is required"},
		{"o,O,pro,,,,2000000000000", "G (used) must be a whole number from 0"},
		{"p,P,pro,,,,5", "G (used) needs billing_anchor"},
		{"quiet,Another company", "B (name) differs from the account as it is now"},
		{"globex,,,,,,7", "G (used) differs from the 2500 units"},
	}
	file, want := "Slug,Name,Plan,Timezone,Start date,Manager,Usage,API key,Expires\n", []string{}
	for i, row := range rows {
		if file += row[0] + "\n"; row[1] != "" {
			want = append(want, fmt.Sprintf("row %d, column %s", i+2, row[1]))
		}
	}
	_, err := f.try(file, false)
	require.Error(t, err)
	got := fault.From(err).Fields
	require.Len(t, got, len(want), got)
	for i, field := range got {
		assert.Contains(t, field.Name+" "+field.Message, want[i])
		assert.NotContains(t, field.Message, "made-up")
	}
	assert.Equal(t, "3 3 4499 3", f.state())
}

func TestAReadFileHoldsNoSecretAndSurvivesBeingKept(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	file, err := f.Read(t.Context(), admin, strings.NewReader(partners))
	require.NoError(t, err)
	kept, err := json.Marshal(file)
	require.NoError(t, err)
	assert.NotContains(t, string(kept), "made-up")
	var back File
	require.NoError(t, json.Unmarshal(kept, &back))
	assert.Equal(t, file, back)

	_, err = f.Import(t.Context(), access.Actor{Role: access.Manager}, file, true)
	assert.True(t, fault.Is(err, fault.Forbidden))
}

func TestTheTemplateLacksOnlyAPlanAndSecrets(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	filled := strings.ReplaceAll(Template, "your-plan", "pro")
	_, err := f.try(filled, true)
	require.Len(t, fault.From(err).Fields, 3)
	filled = strings.Replace(strings.Replace(filled, "its secret", first, 1), "its secret", second, 1)
	result := f.run(strings.Replace(filled, "or its SHA-256", fmt.Sprintf("%x", keys.Hash(third)), 1), true)
	assert.Equal(t, Count{Added: 3}, result.Keys)
	assert.Empty(t, result.Ignored)
}

func TestAStatusColumnIsRefused(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	file := func(header string) string {
		return "account,name,plan,key," + header + "\nacme,Acme,pro," + first + ",no"
	}
	for _, header := range []string{"status", "Key Status", "Active?", "is_enabled", "revoked_at", "Status (live/off)"} {
		_, err := f.try(file(header), true)
		require.Error(t, err, header)
		assert.Contains(t, fault.From(err).Fields[0].Message, "Remove the rows of revoked")
	}
	for _, header := range []string{"Last active", "Statement"} {
		assert.Equal(t, []string{header}, f.run(file(header), true).Ignored)
	}
	for _, header := range []string{"Usage (last month)", "Expires (UTC)"} {
		_, err := f.try(file(header), true)
		assert.ErrorContains(t, err, "whose remark may change what it means", header)
	}
}

func TestAKnownKeyMustAgreeInItsAccountsZone(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.run("account,name,plan,zone,anchor,key,expires,cap\nacme,Acme,pro,Asia/Tokyo,2026-01-15,"+first+",2028-01-01,5", false)
	const again = "account,anchor,key,expires,cap\nacme,2026-01-15," + first
	for _, same := range []string{",2028-01-01,5", ",,"} {
		assert.Equal(t, Count{Kept: 1}, f.run(again+same, false).Keys)
	}
	_, err := f.try(again+",2028-01-02,6", false)
	require.Error(t, err)
	got := fault.From(err).Fields
	require.Len(t, got, 2)
	assert.Equal(t, []string{"row 2, column D (key_expires_at)", "row 2, column E (key_cap)"}, []string{got[0].Name, got[1].Name})
}
