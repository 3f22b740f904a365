package counters

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/usage"
)

// packedResults returns the result of a weighed call that drew 4 units, which
// left 100 used and a tab with sums of 5 and 6; and that tab with sums of 9 and -2.
func packedResults() (weighed, tabbed string) {
	included := usage.Counter{Kind: usage.Included}
	head := appendShorts([]byte{byte(Charged) + withTab}, 3, 10)
	tab := append([]byte{onTab}, make([]byte, tabSumsAt-1)...)
	return string(appendNumbers(head, counterSlot(included), 4, 77, 100, 1234, 5000, 5, 6, 0, 77)),
		string(binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(tab, 9), 1<<32-2))
}

func TestACallOnATabDrawsItsOwnCost(t *testing.T) {
	t.Parallel()
	weighed, tabbed := packedResults()
	included := usage.Counter{Kind: usage.Included}
	call := Call{Cost: 3, TabCounter: included}
	rest, ok := call.cut(weighed + tabbed)
	require.True(t, ok)
	call.decode()
	call.Tab = call.NewTab(0)
	rest, ok = call.cut(rest)
	require.True(t, ok && rest == "")
	assert.Equal(t, []int64{100 - 6 - 2}, call.AppendUsed(nil), "a refund came between")
	assert.Equal(t, []usage.Draw{{Counter: included, Units: 3, Gen: 77}}, call.Draws(nil))
}

func FuzzResultRead(f *testing.F) {
	weighed, tabbed := packedResults()
	for length := range len(tabbed) + 1 {
		f.Add(tabbed[:length])
	}
	f.Add(weighed + tabbed)
	f.Add(string([]byte{unfit}) + tabbed + string([]byte{missed}))
	f.Fuzz(func(t *testing.T, packed string) {
		var whole, part Result
		rest, ok := whole.cut(packed)
		if !ok {
			return
		}
		own, isSuffix := strings.CutSuffix(packed, rest)
		require.True(t, isSuffix)
		require.LessOrEqual(t, len(whole.appendDraws(nil, &usage.Origin{}))*3*numberSize, len(own))

		rest, ok = part.cut(own)
		require.True(t, ok && rest == "", "a result does not depend on what follows it")
		require.Equal(t, whole, part)
		_, ok = part.cut(own[:len(own)-1])
		require.False(t, ok, "a result that is cut short is not read")
	})
}
