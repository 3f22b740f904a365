package enforce_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/plans"
)

func TestKeyLimitsAreThoseOfOneKey(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start()
	plan := limited(plans.Log, 10, 60)
	plan.Limits = append(plan.Limits, plans.Limit{Name: "each", Limit: 5, WindowSeconds: 30, Scope: plans.ScopeKey})
	p := w.partner(plan)
	idle := p.newKey(keys.Input{Name: "idle"})
	require.True(t, p.call(3).Allowed)

	for id, left := range map[int64]int64{p.keyID: 2, idle.keyID: 5} {
		limits, err := n.KeyLimits(background, admin, p.ID, id)
		require.NoError(t, err)
		require.Len(t, limits, 1)
		assert.Equal(t, left, limits[0].Remaining)
	}
	_, err := n.KeyLimits(background, access.Actor{Role: access.Partner}, p.ID, idle.keyID)
	assert.True(t, fault.Is(err, fault.NotFound), err)
}
