package journal

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/headroom/headroom/internal/usage"
)

func TestAFullTallyGivesUpDetailButNoUnits(t *testing.T) {
	t.Parallel()
	const accounts, calls, period = 10, mostDetailed + 50_000, 1_800_000_000
	var sums tally
	for i := range int64(calls) {
		origin := usage.Origin{Account: i % accounts, Key: 1 + i, Endpoint: i, Period: period, Minute: period/60 + i%100}
		counter := usage.Counter{Account: origin.Account, Period: period, Kind: usage.Included}
		sums.add(&usage.Entry{Origin: origin, Calls: 1, Draws: []usage.Draw{{Counter: counter, Units: 3, Gen: 1 + i%3}}})
	}

	entries := sums.take()
	var gotCalls, gotUnits int64
	for _, entry := range entries {
		gotCalls += entry.Calls
		for _, draw := range entry.Draws {
			gotUnits += draw.Units
		}
	}
	assert.Equal(t, []int64{calls, 3 * calls, mostDetailed + accounts, 0}, []int64{gotCalls, gotUnits, int64(len(entries)), sums.size.Load()})
}

func TestAFullTallyTurnsAwayWhatItCouldCountTwice(t *testing.T) {
	t.Parallel()
	var sums tally
	marked := &usage.Entry{Calls: 1, Mark: usage.Mark{Expires: 1}}
	assert.True(t, sums.add(marked))
	sums.size.Store(mostDetailed)
	assert.False(t, sums.add(marked))
	assert.True(t, sums.add(&usage.Entry{Calls: 1}))
}
