package app

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestCollectionsFollowTheSizeOfTheHeap(t *testing.T) {
	t.Setenv("GOGC", "")
	percent := func() uint64 {
		runtime.GC()
		sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	TuneGC()
	large := make([]byte, 7*gcRoom)
	require.Eventually(t, func() bool { return percent() == 15 }, time.Minute, time.Millisecond)
	runtime.KeepAlive(large)
	require.Eventually(t, func() bool { return percent() > 100 }, time.Minute, time.Millisecond)
}
