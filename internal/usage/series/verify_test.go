package series

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/usage"
)

func TestCorruptRowsHoldUpNoOtherUsageAndAreNamed(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	now := f.clock.Now()
	acme := f.account(t, "acme", "UTC", now)
	f.rollUp(t, allowed(acme, now, 1))
	require.NoError(t, f.flush(allowed(acme, now, 20), allowed(acme, now, 300)))
	require.NoError(t, f.flush(allowed(acme, now.AddDate(9000, 0, 0), 4000)))
	_, err := f.db.Pool.Exec(f.ctx, `
		UPDATE usage_details SET lines = substring(lines FOR length(lines) - 1) WHERE id = 2;
		UPDATE usage_series SET breakdown = '\x00'`)
	require.NoError(t, err)

	f.rollUp(t, allowed(acme, now, 50_000))
	backlog, err := f.Backlog(f.ctx)
	require.NoError(t, err)
	assert.Equal(t, []int64{2, 3}, backlog.Corrupt)
	assert.Empty(t, backlog.Waiting)
	sums, gaps, err := f.Verify(f.ctx, []int64{acme.ID})
	require.NoError(t, err)
	assert.Equal(t, int64(50_001), sums[usage.AccountPeriod{Account: acme.ID, Period: now.Unix()}].Units, "no line of a corrupt row counts")
	require.Len(t, gaps, 2)
	assert.Equal(t, []int64{50_001, 50_000}, []int64{gaps[0].Day.Units, gaps[0].Parts.Units})
}
