package series

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheLedgerNeedsNoPartitionAndTheRollupMakesItsOwn(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	account := f.account(t, "acme", "UTC", f.clock.Now())
	f.clock.Advance(10 * 365 * 24 * time.Hour)

	locked, err := f.db.Pool.Begin(f.ctx)
	require.NoError(t, err)
	defer func() { _ = locked.Rollback(f.ctx) }()
	_, err = locked.Exec(f.ctx, "LOCK usage_series")
	require.NoError(t, err)
	require.NoError(t, f.flush(allowed(account, f.clock.Now(), 5)), "no partition exists, and none can be added")
	require.NoError(t, locked.Rollback(f.ctx))

	f.rollUp(t, allowed(account, f.clock.Now(), 5))
	assert.EqualValues(t, 2, f.count(t, "usage_series"))
	assert.Zero(t, f.count(t, "usage_details"))
}
