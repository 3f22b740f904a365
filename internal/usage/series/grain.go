package series

import "time"

const (
	quarterSeconds = 15 * 60
	daySeconds     = 24 * 60 * 60
)

// grain is a size of bucket, and how its rows are kept.
type grain struct {
	// id is stored, and partitionSeconds must not change while partitions exist.
	id               int16
	partitionSeconds int64
	keptMonths       int
	keptDays         int
}

var (
	// Every zone's offset is a whole number of quarters, so they add up to local hours.
	quarterly = grain{id: 1, partitionSeconds: 5 * daySeconds, keptDays: 45}
	// The extra days cover a zone's offset, and the longest step of AddDate at a month's end.
	daily = grain{id: 2, partitionSeconds: 30 * daySeconds, keptMonths: 25, keptDays: 5}
)

// partitionOf returns the first bucket of the partition that holds bucket.
func (g grain) partitionOf(bucket int64) int64 { return bucket - bucket%g.partitionSeconds }

// oldestKept returns the first bucket of the oldest partition to keep.
func (g grain) oldestKept(now time.Time) int64 {
	return g.partitionOf(now.AddDate(0, -g.keptMonths, -g.keptDays).Unix())
}

func quarterOf(unix int64) int64 { return unix - unix%quarterSeconds }

// dayOf returns the bucket of the date that t has in zone.
func dayOf(t time.Time, zone *time.Location) int64 {
	year, month, day := t.In(zone).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix()
}

// dayStart returns the first instant of a day's bucket in zone.
func dayStart(bucket int64, zone *time.Location) time.Time {
	year, month, day := time.Unix(bucket, 0).UTC().Date()
	start := time.Date(year, month, day, 0, 0, 0, 0, zone)
	if dayOf(start, zone) < bucket {
		// The clocks skipped midnight.
		_, start = start.ZoneBounds()
	}
	return start
}
