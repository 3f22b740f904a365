package grants_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/usage"
)

func TestCreate(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	var g grants.Status
	assert.Equal(t, []int64{f.account}, f.touched(func() {
		g = f.create(grants.Input{BurstTokens: 500, RefillPerSecond: 1.005, ExtraUnits: 10, Price: new(" 25.50 "), StartsAt: f.in(-48), EndsAt: f.in(1)})
	}))
	assert.Equal(t, grants.Status{State: grants.Live, Grant: grants.Grant{
		ID: g.ID, AccountID: f.account, Reason: "launch", BurstTokens: 500, RefillPerSecond: 1.005, RefillMilliPerSecond: 1005,
		Lifts: grants.LiftsShort, ExtraUnits: 10, Price: new("25.50"), StartsAt: f.store.Now(), EndsAt: f.in(1), CreatedAt: f.store.Now(),
	}}, g)
	assert.Equal(t, g, f.get(g.ID))

	key, err := keys.New(f.store).Create(t.Context(), admin, f.account, keys.Input{Name: "trusted"})
	require.NoError(t, err)
	standing := f.create(grants.Input{BurstTokens: 5, RefillPerSecond: 0.001, Lifts: "ALL", KeyID: new(fmt.Sprint(key.ID))})
	assert.Equal(t, &key.ID, standing.KeyID)
	assert.True(t, standing.Lifts.Covers(3600))
	assert.False(t, g.Lifts.Covers(61))
	assert.Zero(t, standing.End())
}

func TestBadInputNamesTheField(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	free := f.addAccount("other", "free")
	foreign, err := keys.New(f.store).Create(t.Context(), admin, free, keys.Input{Name: "k"})
	require.NoError(t, err)
	_, err = accounts.New(f.store).Put(t.Context(), admin, "acme", accounts.Input{EndsAt: f.in(100)})
	require.NoError(t, err)

	refused := func(account int64, in grants.Input, field string) {
		t.Helper()
		_, err := f.Submit(t.Context(), admin, account, in)
		require.True(t, fault.Is(err, fault.Invalid), "%s: %v", field, err)
		assert.Equal(t, field, fault.From(err).Fields[0].Name)
	}
	for field, inputs := range map[string][]grants.Input{
		"burst_tokens": {{}, {BurstTokens: -1}},
		"extra_units":  {{ExtraUnits: fault.MaxUnits + 1}},
		"refill_per_second": {
			{ExtraUnits: 1, RefillPerSecond: 1},
			{BurstTokens: 1, RefillPerSecond: -1},
			{BurstTokens: 1, RefillPerSecond: 0.0005},
			{BurstTokens: 1, RefillPerSecond: math.NaN()},
			{BurstTokens: 1, RefillPerSecond: 1e300},
			{BurstTokens: 366*86400 + 1, RefillPerSecond: 1},
		},
		"lifts":     {{BurstTokens: 1, Lifts: "long"}},
		"price":     {{ExtraUnits: 1, Price: new("-1")}, {ExtraUnits: 1, Price: new("1,000")}, {ExtraUnits: 1, Price: new("NaN")}},
		"key_id":    {{ExtraUnits: 1, KeyID: new("prod")}, {ExtraUnits: 1, KeyID: new(strconv.FormatInt(foreign.ID, 10))}},
		"starts_at": {{ExtraUnits: 1, StartsAt: &time.Time{}}, {ExtraUnits: 1, StartsAt: f.in(100)}},
		"ends_at": {
			{BurstTokens: 1, RefillPerSecond: 1},
			{ExtraUnits: 1, StartsAt: f.in(-2), EndsAt: f.in(-1)},
			{ExtraUnits: 1, StartsAt: f.in(2), EndsAt: f.in(2)},
			{ExtraUnits: 1, EndsAt: new(f.store.Now().AddDate(7000, 0, 0))},
		},
	} {
		for _, in := range inputs {
			in.Reason = "launch"
			refused(f.account, in, field)
		}
	}
	refused(f.account, grants.Input{Reason: " ", ExtraUnits: 1}, "reason")
	refused(free, grants.Input{Reason: "top-up", ExtraUnits: 1, Price: new("5")}, "price")
	assert.Empty(t, f.loaded(f.account))
}

func TestStatesAndRevocation(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	timed := f.create(grants.Input{ExtraUnits: 1, StartsAt: f.in(1), EndsAt: f.in(2)}).ID
	endless := f.create(grants.Input{ExtraUnits: 1}).ID
	assert.Equal(t, []int64{timed, endless}, f.loaded(f.account))
	assert.Empty(t, f.loaded())
	for _, want := range []grants.State{grants.Scheduled, grants.Live, grants.Ended} {
		assert.Equal(t, want, f.get(timed).State)
		f.clock.Advance(time.Hour)
	}

	revoke := func(id int64) []int64 {
		return f.touched(func() {
			_, err := f.Revoke(t.Context(), admin, id)
			require.NoError(t, err)
		})
	}
	revokedAt := f.store.Now()
	assert.Equal(t, []int64{f.account}, revoke(endless))
	f.clock.Advance(time.Hour)
	assert.Empty(t, revoke(endless))
	assert.Empty(t, revoke(timed))
	revoked := f.get(endless)
	assert.Equal(t, grants.Revoked, revoked.State)
	assert.Equal(t, revokedAt, revoked.End())
	assert.Equal(t, grants.Ended, f.get(timed).State)
	assert.Empty(t, f.loaded(f.account))
}

func TestAtMostSixteenAtAnyMoment(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	fits := func(start, end *time.Time) bool {
		_, err := f.Submit(t.Context(), admin, f.account, grants.Input{Reason: "r", ExtraUnits: 1, StartsAt: start, EndsAt: end})
		assert.True(t, err == nil || fault.Is(err, fault.Conflict), err)
		return err == nil
	}
	made := make([]bool, 24)
	var group sync.WaitGroup
	for i := range made {
		group.Go(func() { made[i] = fits(f.in(10), f.in(20)) })
	}
	group.Wait()
	ids := f.loaded(f.account)
	require.Len(t, ids, grants.MaxLive)
	assert.True(t, slices.Contains(made, false))

	assert.False(t, fits(nil, nil), "it would still be live when the others start")
	assert.False(t, fits(f.in(19), f.in(30)))
	assert.True(t, fits(nil, f.in(10)))
	assert.True(t, fits(f.in(20), nil))

	_, err := f.Revoke(t.Context(), admin, ids[0])
	require.NoError(t, err)
	assert.True(t, fits(f.in(10), f.in(15)))
	assert.True(t, fits(f.in(15), f.in(20)), "it follows the one before")
	assert.False(t, fits(f.in(10), f.in(20)))

	f.clock.Advance(10 * time.Hour)
	f.use(ids[1], usage.GrantUnits, 1)
	assert.True(t, fits(nil, nil), "a spent grant makes room at once")
}

func TestMarkSpent(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	both := f.create(grants.Input{ExtraUnits: 10, BurstTokens: 5}).ID
	half := f.create(grants.Input{ExtraUnits: 10, BurstTokens: 5}).ID
	bucket := f.create(grants.Input{BurstTokens: 5, RefillPerSecond: 1, EndsAt: f.in(9000)}).ID
	f.use(both, usage.GrantUnits, 10)
	f.use(half, usage.GrantUnits, 10)
	f.use(bucket, usage.GrantTokens, 500)
	f.clock.Advance(time.Hour)
	f.use(both, usage.GrantTokens, 5)

	status := f.get(both)
	assert.Equal(t, grants.Spent, status.State)
	assert.Equal(t, []int64{10, 5, 2}, []int64{status.UsedUnits, status.UsedTokens, status.CallsSaved})
	assert.Equal(t, []int64{2, 0}, []int64{f.get(half).CallsServed, f.get(bucket).CallsServed})

	mark := func() { require.NoError(t, grants.MarkSpent(t.Context(), f.store)) }
	f.clock.Advance(2*time.Hour - time.Second)
	assert.Empty(t, f.touched(mark))
	f.clock.Advance(time.Second)
	assert.Equal(t, []int64{f.account}, f.touched(mark))
	assert.Empty(t, f.touched(mark))
	status = f.get(both)
	assert.Equal(t, f.store.Now(), status.End())

	f.clock.Advance(50*24*time.Hour - time.Second)
	assert.Equal(t, []int64{both, half, bucket}, f.loaded(f.account))
	f.clock.Advance(time.Second)
	assert.Equal(t, []int64{half, bucket}, f.loaded(f.account))
}

func TestWhoSeesAndDoesWhat(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	ctx := t.Context()
	manager := f.manager("m", 1)
	in := grants.Input{Reason: "they may leave", ExtraUnits: 1}
	outcome, err := f.Submit(ctx, manager, f.account, in)
	require.NoError(t, err)
	first := *outcome.Grant
	assert.Equal(t, &manager.UserID, first.AuthorID)
	second := f.create(in)

	partner := access.Actor{Role: access.Partner, Accounts: map[int64]access.Membership{f.account: access.Owner}}
	page, err := f.List(ctx, partner, f.account, second.ID, 10)
	require.NoError(t, err)
	first.Reason, first.AuthorID = "", nil
	assert.Equal(t, []grants.Status{first}, page)
	page, err = f.List(ctx, manager, f.account, 0, 1)
	require.NoError(t, err)
	assert.Equal(t, []grants.Status{second}, page)

	_, err = f.Submit(ctx, partner, f.account, in)
	assert.True(t, fault.Is(err, fault.Forbidden), err)
	_, err = f.Revoke(ctx, access.Actor{Role: access.Billing}, first.ID)
	assert.True(t, fault.Is(err, fault.Forbidden), err)
	_, err = f.Get(ctx, access.Actor{Role: access.Partner}, first.ID)
	assert.True(t, fault.Is(err, fault.NotFound), err)
	_, err = f.Submit(ctx, manager, f.account+1, in)
	assert.True(t, fault.Is(err, fault.NotFound), err)
}

func TestCurrentIsLiveAndScheduled(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	f.create(grants.Input{ExtraUnits: 1, EndsAt: f.in(1)})
	f.use(f.create(grants.Input{ExtraUnits: 1}).ID, usage.GrantUnits, 1)
	_, err := f.Revoke(t.Context(), admin, f.create(grants.Input{ExtraUnits: 1}).ID)
	require.NoError(t, err)
	want := []grants.Status{f.create(grants.Input{ExtraUnits: 1, StartsAt: f.in(2)}), f.create(grants.Input{BurstTokens: 1})}
	f.clock.Advance(time.Hour)

	current, err := f.Current(t.Context(), admin, f.account)
	require.NoError(t, err)
	assert.Equal(t, want, current)
	_, err = f.Current(t.Context(), access.Actor{Role: access.Partner}, f.account)
	assert.True(t, fault.Is(err, fault.NotFound), err)
}
