package app

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// gcRoom is the least garbage that may gather between two collections.
const gcRoom = 64 << 20

// TuneGC makes collections rare while the heap is small, unless GOGC is set.
// A fixed, high GOGC would do that too, but would multiply the memory of a
// node that caches a million keys. It affects the whole process.
func TuneGC() {
	if os.Getenv("GOGC") == "" {
		retuneGC(struct{}{})
	}
}

func retuneGC(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(gcPercent(live[0].Value.Uint64()))
	// Runs again after the next collection.
	runtime.AddCleanup(new(*byte), retuneGC, struct{}{})
}

func gcPercent(liveBytes uint64) int {
	const smallestHeap, usual = 4 << 20, 100
	return max(usual, int(usual*gcRoom/max(liveBytes, smallestHeap)))
}
