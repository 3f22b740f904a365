package queue

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFullLaneSendsJobsAwayAtItsPaceAndHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		all, slow := lanes{byName: map[string]*lane{}}, Lane{Name: "slow", Width: 1}
		leaveSlow, _ := all.enter(t.Context(), slow)
		require.NotNil(t, leaveSlow)
		time.Sleep(10 * time.Second)

		const backlog = 100
		waits := make(chan time.Duration, backlog)
		for range backlog {
			go func() { _, wait := all.enter(t.Context(), slow); waits <- wait }()
		}
		synctest.Wait()
		assert.Len(t, waits, backlog+1-roomPerWidth, "the rest gave up their workers at once")
		leaveOther, _ := all.enter(t.Context(), Lane{Name: "other", Width: 1})
		require.NotNil(t, leaveOther)

		soon := 0
		for range backlog {
			wait := <-waits
			assert.LessOrEqual(t, wait, longestAway)
			if wait <= time.Minute {
				soon++
			}
		}
		assert.Equal(t, 6, soon)
		leaveSlow()
		leaveOther()
		assert.Empty(t, all.byName)
	})
}
