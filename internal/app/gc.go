package app

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// gcRoom is the least garbage that may gather between two collections.
const gcRoom = 64 << 20

// TuneGC makes collections rare while the heap is small, and keeps a large one
// from doubling between them, unless GOGC is set. A decision makes little
// garbage, and a million keys make a large heap. It affects the whole process.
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
	const smallestHeap, least = 4 << 20, 15
	return max(least, int(100*gcRoom/max(liveBytes, smallestHeap)))
}
