package queue

import (
	"context"
	"sync"
	"time"
)

// Lane groups the jobs that wait for the same thing.
type Lane struct {
	Name string
	// Width is how many of them one node runs at once. A job that reads or
	// writes takes from the node's pool, so keep it small.
	Width int
	// Bulk jobs are fetched only when no others are waiting.
	Bulk bool
}

const (
	// roomPerWidth bounds the workers that a lane holds, running and waiting.
	roomPerWidth = 8
	patience     = time.Second
	longestAway  = 10 * time.Minute
)

type lanes struct {
	mu     sync.Mutex
	byName map[string]*lane
}

// lane exists while a job is in it.
type lane struct {
	running chan struct{}
	present int
	// moved is when a job last began or ended, and took how long the last one ran.
	moved time.Time
	took  time.Duration
	// booked is when the last job that was sent away is to come back.
	booked time.Time
}

// enter waits briefly for a place. It returns the function that frees the place,
// or else how long the job should stay away.
func (all *lanes) enter(ctx context.Context, of Lane) (leave func(), comeBack time.Duration) {
	l, hasRoom := all.join(of)
	if hasRoom {
		select {
		case l.running <- struct{}{}:
			began := time.Now()
			all.update(func() { l.moved = began })
			return func() {
				<-l.running
				all.update(func() { l.moved, l.took = time.Now(), time.Since(began); all.part(of, l) })
			}, 0
		case <-time.After(patience):
		case <-ctx.Done():
		}
	}
	all.update(func() { comeBack = l.book(of.Width); all.part(of, l) })
	return nil, comeBack
}

func (all *lanes) update(fn func()) {
	all.mu.Lock()
	defer all.mu.Unlock()
	fn()
}

func (all *lanes) join(of Lane) (l *lane, hasRoom bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if l = all.byName[of.Name]; l == nil {
		l = &lane{running: make(chan struct{}, of.Width), moved: time.Now()}
		all.byName[of.Name] = l
	}
	l.present++
	return l, l.present <= of.Width*roomPerWidth
}

func (all *lanes) part(of Lane, l *lane) {
	if l.present--; l.present == 0 {
		delete(all.byName, of.Name)
	}
}

// book spaces the jobs that come back at the pace of the lane, so that a long
// backlog is not fetched and put back every second.
func (l *lane) book(width int) time.Duration {
	now := time.Now()
	pace := max(l.took, now.Sub(l.moved), pollInterval/roomPerWidth) / time.Duration(width)
	away := min(max(l.booked.Sub(now), 0)+pace, longestAway)
	l.booked = now.Add(away)
	return away
}
