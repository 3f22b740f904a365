package counters

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/usage"
)

// packedResults returns the result of a weighed call that drew 4 units, and that
// of a later call on its tab, by when a weight of 9 and a cost of 8 have come.
func packedResults() (weighed, tabbed string) {
	included := usage.Counter{Kind: usage.Included}
	weighed = string(appendNumbers(appendShorts([]byte{byte(Charged)}, 3, 4), counterSlot(included), 4, 77, 100))
	end := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(make([]byte, tabEndSize-tabSumsSize), 9), 8)
	return weighed, onTab + weighed + string(appendShorts(end, 250))
}

func TestACallOnATabDrawsItsOwnCost(t *testing.T) {
	t.Parallel()
	weighed, tabbed := packedResults()
	call := Call{Cost: 3}
	rest, ok := call.read(tabbed+weighed, 1)
	require.True(t, ok)
	assert.Equal(t, weighed, rest)
	assert.Equal(t, tab{weight: 9, cost: 8, age: 250}, call.tab)
	assert.Equal(t, []usage.Draw{{Counter: usage.Counter{Kind: usage.Included}, Units: 3, Gen: 77}}, call.Draws(nil))
}

func FuzzResultRead(f *testing.F) {
	weighed, tabbed := packedResults()
	for length := range len(tabbed) + 1 {
		f.Add(tabbed[:length])
	}
	f.Add(weighed + tabbed)
	f.Fuzz(func(t *testing.T, packed string) {
		var whole, part Result
		rest, ok := whole.read(packed, 1)
		if !ok {
			return
		}
		own, isSuffix := strings.CutSuffix(packed, rest)
		require.True(t, isSuffix)
		require.LessOrEqual(t, len(whole.appendDraws(nil, &usage.Origin{}, 1))*3*numberSize, len(own))

		rest, ok = part.read(own, 1)
		require.True(t, ok && rest == "", "a result does not depend on what follows it")
		require.Equal(t, whole, part)
		_, ok = part.read(own[:len(own)-1], 1)
		require.False(t, ok, "a result that is cut short is not read")
	})
}
