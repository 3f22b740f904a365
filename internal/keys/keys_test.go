package keys_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var admin = access.System()

type fixture struct {
	*keys.Service
	t       *testing.T
	store   *change.Store
	clock   *testenv.Clock
	account int64
}

func setUp(t *testing.T) fixture {
	t.Helper()
	store, clock := testenv.Store(t)
	_, err := plans.New(store).Put(t.Context(), admin, "free", plans.Input{Name: "Free"})
	require.NoError(t, err)
	account, err := accounts.New(store).Put(t.Context(), admin, "acme", accounts.Input{Name: new("Acme"), Plan: new("free")})
	require.NoError(t, err)
	return fixture{keys.New(store), t, store, clock, account.ID}
}

func (f fixture) create(in keys.Input) keys.Issued {
	f.t.Helper()
	issued, err := f.Create(f.t.Context(), admin, f.account, in)
	require.NoError(f.t, err)
	return issued
}

func (f fixture) secrets(id int64) (secrets []keys.Secret) {
	f.t.Helper()
	require.NoError(f.t, keys.Load(f.t.Context(), f.store.Pool, []int64{id}, func(_ keys.Key, s []keys.Secret) { secrets = s }))
	return secrets
}

func (f fixture) query(sql string) (text string) {
	f.t.Helper()
	require.NoError(f.t, f.store.Pool.QueryRow(f.t.Context(), sql).Scan(&text))
	return text
}

func (f fixture) actions() string {
	return f.query("SELECT string_agg(action, ' ' ORDER BY id) FROM audit_log WHERE action LIKE 'key.%'")
}

// Not parallel, because allocations are counted for the whole process.
func TestHash(t *testing.T) {
	for _, secret := range []string{"", strings.Repeat("s", 500)} {
		assert.Equal(t, sha256.Sum256([]byte(secret)), keys.Hash(secret))
		assert.Zero(t, testing.AllocsPerRun(10, func() { keys.Hash(secret) }))
	}
}

func TestIssuedSecretIsStoredOnlyAsAHash(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	issued := f.create(keys.Input{Name: " prod "})
	secret := *issued.Secret
	assert.Regexp(t, `^hr_[0-9a-f]{40}$`, secret)
	assert.Equal(t, keys.Key{ID: issued.ID, AccountID: f.account, Name: "prod", Prefix: secret[:10], CreatedAt: f.store.Now()}, issued.Key)
	assert.Equal(t, []keys.Secret{{Hash: keys.Hash(secret)}}, f.secrets(issued.ID))
	assert.NotContains(t, f.query("SELECT (SELECT json_agg(k) FROM keys k)::text || (SELECT json_agg(a) FROM audit_log a)::text"), secret[10:])
}

func TestAdopt(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	const short, hashed = "legacy key/é=16!", "known-only-by-its-hash"
	bySecret := f.create(keys.Input{Name: "old", Secret: new(" " + short + "\n")})
	assert.Nil(t, bySecret.Secret)
	assert.Empty(t, bySecret.Prefix)
	assert.Equal(t, []keys.Secret{{Hash: keys.Hash(short)}}, f.secrets(bySecret.ID))

	byHash := f.create(keys.Input{Name: "old", SHA256: new(fmt.Sprintf("%X", keys.Hash(hashed)))})
	assert.Equal(t, []keys.Secret{{Hash: keys.Hash(hashed)}}, f.secrets(byHash.ID))

	_, err := f.Revoke(t.Context(), admin, bySecret.ID)
	require.NoError(t, err)
	for field, in := range map[string]keys.Input{
		"secret": {Name: "again", Secret: new(hashed)},
		"sha256": {Name: "again", SHA256: new(fmt.Sprintf("%x", keys.Hash(short)))},
	} {
		_, err := f.Create(t.Context(), admin, f.account, in)
		require.True(t, fault.Is(err, fault.Conflict), err)
		assert.Equal(t, field, fault.From(err).Fields[0].Name)
	}
	assert.Equal(t, "2", f.query("SELECT count(*)::text FROM keys"))
}

func TestBadInputNamesTheField(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	long := strings.Repeat("s", 16)
	for field, inputs := range map[string][]keys.Input{
		"name":   {{}, {Name: "a\x00"}, {Name: strings.Repeat("n", 101)}},
		"secret": {{Name: "k", Secret: new("")}, {Name: "k", Secret: new(long[1:])}, {Name: "k", Secret: new(long + "\r\nx")}, {Name: "k", Secret: new(long + "\xff")}},
		"sha256": {
			{Name: "k", SHA256: new("abcd")},
			{Name: "k", SHA256: new(strings.Repeat("z", 64))},
			{Name: "k", SHA256: new(fmt.Sprintf("%x", keys.Hash("")))},
			{Name: "k", Secret: &long, SHA256: new(strings.Repeat("a", 64))},
		},
		"cap":        {{Name: "k", Cap: new(int64(-1))}, {Name: "k", Cap: new(int64(fault.MaxUnits + 1))}},
		"expires_at": {{Name: "k", ExpiresAt: new(f.store.Now())}, {Name: "k", ExpiresAt: new(f.store.Now().AddDate(7000, 0, 0))}},
	} {
		for _, in := range inputs {
			_, err := f.Create(t.Context(), admin, f.account, in)
			require.True(t, fault.Is(err, fault.Invalid), "%s: %v", field, err)
			assert.Equal(t, field, fault.From(err).Fields[0].Name)
			assert.NotContains(t, err.Error(), long[1:])
		}
	}
	_, err := f.Create(t.Context(), admin, f.account+1, keys.Input{Name: "k"})
	assert.True(t, fault.Is(err, fault.NotFound), err)
	assert.Equal(t, "0", f.query("SELECT count(*)::text FROM keys"))
}

func TestRotationNeverExtendsAGrace(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	issued := f.create(keys.Input{Name: "prod"})
	hashes := [][32]byte{keys.Hash(*issued.Secret)}
	for _, grace := range []int64{60, 3600, 600} {
		rotated, err := f.Rotate(t.Context(), admin, issued.ID, keys.Rotation{GraceSeconds: grace})
		require.NoError(t, err)
		assert.Equal(t, issued.ID, rotated.ID)
		assert.Equal(t, (*rotated.Secret)[:10], rotated.Prefix)
		hashes = append(hashes, keys.Hash(*rotated.Secret))
	}
	now := f.store.Now()
	assert.ElementsMatch(t, []keys.Secret{
		{Hash: hashes[0], ValidUntil: new(now.Add(time.Minute))},
		{Hash: hashes[1], ValidUntil: new(now.Add(10 * time.Minute))},
		{Hash: hashes[2], ValidUntil: new(now.Add(10 * time.Minute))},
		{Hash: hashes[3]},
	}, f.secrets(issued.ID))

	for _, grace := range []int64{-1, 1 << 62} {
		_, err := f.Rotate(t.Context(), admin, issued.ID, keys.Rotation{GraceSeconds: grace})
		assert.ErrorContains(t, err, "grace_seconds must be")
	}
}

func TestConcurrentRotationsLeaveOneCurrentSecret(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	id := f.create(keys.Input{Name: "prod"}).ID
	var group errgroup.Group
	for range 8 {
		group.Go(func() error {
			_, err := f.Rotate(t.Context(), admin, id, keys.Rotation{})
			return err
		})
	}
	require.NoError(t, group.Wait())
	assert.Equal(t, "1 of 9", f.query("SELECT count(*) FILTER (WHERE valid_until IS NULL) || ' of ' || count(*) FROM key_secrets"))
}

func TestExpireAndRevoke(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	key := f.create(keys.Input{Name: "prod", ExpiresAt: new(f.store.Now().Add(time.Hour))}).Key
	assert.Equal(t, keys.Active, key.StateAt(key.ExpiresAt.Add(-time.Millisecond)))
	f.clock.Advance(time.Hour)
	_, err := f.Rotate(t.Context(), admin, key.ID, keys.Rotation{})
	assert.ErrorContains(t, err, "is expired")
	_, err = f.Update(t.Context(), admin, key.ID, keys.Update{Name: new("old"), ExpiresAt: keys.Set(key.ExpiresAt)})
	require.NoError(t, err)

	version, err := change.Version(t.Context(), f.store.Pool)
	require.NoError(t, err)
	first, err := f.Revoke(t.Context(), admin, key.ID)
	require.NoError(t, err)
	touched, err := change.Since(t.Context(), f.store.Pool, version)
	require.NoError(t, err)
	assert.Equal(t, map[change.Kind][]int64{change.Key: {key.ID}}, touched)

	f.clock.Advance(time.Hour)
	again, err := f.Revoke(t.Context(), admin, key.ID)
	require.NoError(t, err)
	assert.Equal(t, first, again)
	assert.Equal(t, keys.Revoked, again.StateAt(key.CreatedAt))
	assert.Equal(t, "key.create key.update key.revoke", f.actions())
}

func TestUpdateTellsNullFromAbsentAndZero(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	issued := f.create(keys.Input{Name: "prod", ExpiresAt: new(f.store.Now().Add(time.Hour))})
	want := issued.Key
	update := func(body string) {
		t.Helper()
		var in keys.Update
		require.NoError(t, json.Unmarshal([]byte(body), &in))
		_, err := f.Update(t.Context(), admin, want.ID, in)
		require.NoError(t, err)
		got, err := f.Get(t.Context(), admin, want.ID)
		require.NoError(t, err)
		assert.Equal(t, want, got, body)
	}
	want.Cap, want.StaffCap, want.EverCapped = new(int64(0)), new(int64(0)), true
	update(`{"cap": 0}`)
	want.Name = "live"
	update(`{"name": "live"}`)
	want.Cap, want.StaffCap, want.ExpiresAt = nil, nil, nil
	update(`{"cap": null, "expires_at": null}`)
}

func TestListAndLoad(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	var all []keys.Key
	for i := range int64(3) {
		all = append(all, f.create(keys.Input{Name: fmt.Sprint("k", i), Cap: &i, ExpiresAt: new(f.store.Now().AddDate(1, int(i), 0))}).Key)
	}
	page, err := f.List(t.Context(), admin, f.account, 0, 2)
	require.NoError(t, err)
	assert.Equal(t, []keys.Key{all[2], all[1]}, page)
	page, err = f.List(t.Context(), admin, f.account, all[1].ID, 2)
	require.NoError(t, err)
	assert.Equal(t, all[:1], page)

	var loaded []keys.Key
	for _, ids := range [][]int64{nil, {}} {
		require.NoError(t, keys.Load(t.Context(), f.store.Pool, ids, func(k keys.Key, _ []keys.Secret) { loaded = append(loaded, k) }))
	}
	assert.Equal(t, all, loaded)

	names, err := keys.Names(t.Context(), f.store.Pool, []int64{all[1].ID, 0})
	require.NoError(t, err)
	assert.Equal(t, map[int64]string{all[1].ID: "k1"}, names)
}

func TestPermissions(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	ctx := t.Context()
	id := f.create(keys.Input{Name: "prod"}).ID
	stranger := access.Actor{Role: access.Partner, Accounts: map[int64]access.Membership{f.account + 1: access.Owner}}
	_, foreign := f.Get(ctx, stranger, id)
	_, missing := f.Get(ctx, stranger, id+1)
	assert.True(t, fault.Is(foreign, fault.NotFound), foreign)
	assert.Equal(t, missing, foreign)
	_, err := f.List(ctx, stranger, f.account, 0, 10)
	assert.True(t, fault.Is(err, fault.NotFound), err)

	viewer := access.Actor{Role: access.Viewer}
	_, err = f.Create(ctx, viewer, f.account, keys.Input{Name: "k"})
	assert.True(t, fault.Is(err, fault.Forbidden), err)
	_, err = f.Revoke(ctx, viewer, id)
	assert.True(t, fault.Is(err, fault.Forbidden), err)
	_, err = f.Revoke(ctx, access.Actor{Role: access.Manager}, id+1)
	assert.True(t, fault.Is(err, fault.NotFound), err)
	assert.Equal(t, "key.create", f.actions())
}
