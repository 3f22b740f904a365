//go:build linux

package main

import (
	"os"

	"github.com/prometheus/procfs"
)

// part is who spends CPU.
type part int

const (
	// nodePart decides. In process it includes the callers.
	nodePart part = iota
	redisPart
	postgresPart
	// frontPart is a gateway with its API, or an application.
	frontPart
	loadPart
	parts
)

// cpu is an amount for each part.
type cpu [parts]float64

// cpuMicros returns what each part has used so far. Owners has this process
// and its children, each of which stands for its descendants, ended ones too.
// A child without an owner is in front.
func cpuMicros(owners map[int]part) (cpu, error) {
	const microsPerTick, deepest = 10_000, 8
	processes, err := procfs.AllProcs()
	if err != nil {
		return cpu{}, err
	}
	stats := map[int]procfs.ProcStat{}
	for _, process := range processes {
		// One that has just ended is in its parent's account.
		if stat, err := process.Stat(); err == nil {
			stats[process.PID] = stat
		}
	}
	var used cpu
	self := os.Getpid()
	for pid, stat := range stats {
		if pid == self {
			// Without its children, which are the other parts.
			used[owners[self]] += float64(stat.UTime+stat.STime) * microsPerTick
			continue
		}
		for depth := 0; depth < deepest && stats[pid].PPID != self; depth++ {
			pid = stats[pid].PPID
		}
		if stats[pid].PPID == self {
			owner, found := owners[pid]
			if !found {
				owner = frontPart
			}
			used[owner] += float64(int(stat.UTime+stat.STime)+stat.CUTime+stat.CSTime) * microsPerTick
		}
	}
	return used, nil
}
