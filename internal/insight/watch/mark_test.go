package watch

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestTheNextPercentIsExact(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		total := rapid.Int64Range(1, 1<<60).Draw(t, "total")
		g := gauge{used: rapid.Int64Range(0, total-1).Draw(t, "used"), total: total}
		gap := g.toNextPercent()
		require.Equal(t, percent(g.used, total), percent(g.used+gap-1, total))
		require.Greater(t, percent(g.used+gap, total), percent(g.used, total))
	})
}

func TestAThresholdIsPassedOnceUntilALiftTakesUsageUnderIt(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		threshold := rapid.Int32Range(1, 100).Draw(t, "threshold")
		m, g, armed := mark{}, gauge{given: 200, total: 200}, true
		for range 30 {
			lifted := rapid.IntRange(0, 4).Draw(t, "lift") == 0
			if lifted {
				g.total += rapid.Int64Range(1, 100).Draw(t, "granted")
				g.given = g.total
			} else {
				g.used = min(max(g.used+rapid.Int64Range(-40, 120).Draw(t, "units"), 0), g.total)
			}
			over := g.used*100 >= int64(threshold)*g.total
			passed, _ := m.advance(g, []int32{threshold})
			require.Equal(t, armed && over, len(passed) == 1)
			armed = !over && (armed || lifted)
		}
	})
}
