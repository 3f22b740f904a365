package counters

import (
	"sync/atomic"
	"time"
)

// Clock tells Redis's time without asking, so that a node whose own clock is
// wrong still picks the right period and grants. The script has the last word.
type Clock struct {
	// fake, if set, is the time for this node and for the scripts that it runs.
	fake   func() time.Time
	offset atomic.Int64
}

// NewClock returns a clock that follows Redis, or else fake if that is not nil.
func NewClock(fake func() time.Time) *Clock { return &Clock{fake: fake} }

// Millis returns the time in Unix milliseconds.
func (c *Clock) Millis() int64 {
	if c.fake != nil {
		return c.fake().UnixMilli()
	}
	return time.Now().UnixMilli() + c.offset.Load()
}

// Now returns the time.
func (c *Clock) Now() time.Time { return time.UnixMilli(c.Millis()) }

// forScript returns the time that a script is told, where 0 means its own.
func (c *Clock) forScript() int64 {
	if c.fake != nil {
		return c.Millis()
	}
	return 0
}

// observe moves the clock as little as it takes to agree with a time that
// Redis read since sent, so a slow reply does not mislead it.
func (c *Clock) observe(redisNow int64, sent time.Time) {
	old := c.offset.Load()
	if offset := min(max(old, redisNow-time.Now().UnixMilli()), redisNow-sent.UnixMilli()); offset != old {
		c.offset.Store(offset)
	}
}
