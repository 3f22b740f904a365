// Package outage tracks whether a repeated task is failing, and logs when that
// starts and ends instead of every failure.
package outage

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
)

// Tracker follows one task. It is safe for concurrent use.
type Tracker struct {
	log  *slog.Logger
	task string
	down atomic.Bool
}

// New returns a tracker for a task, named as in "reading policy from Postgres".
func New(log *slog.Logger, task string) *Tracker { return &Tracker{log: log, task: task} }

// Down reports whether the last attempt failed.
func (t *Tracker) Down() bool { return t.down.Load() }

// Report takes the result of an attempt. One that was cancelled says nothing.
func (t *Tracker) Report(err error) {
	failed := err != nil
	if errors.Is(err, context.Canceled) || t.down.Load() == failed || t.down.Swap(failed) == failed {
		return
	}
	if failed {
		t.log.Error(t.task+" is failing", "error", err)
	} else {
		t.log.Info(t.task + " works again")
	}
}
