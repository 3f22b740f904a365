package grants

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants/store"
)

const (
	maxReasonChars   = 500
	maxRefillSeconds = 366 * 24 * 60 * 60
)

// Input is a grant to make.
type Input struct {
	Reason      string `json:"reason"`
	Tier        string `json:"tier,omitempty" doc:"The slug of a burst tier, which sets the numbers, the price and the length."`
	BurstTokens int64  `json:"burst_tokens,omitempty"`
	// RefillPerSecond has at most three decimal places. 0 makes a one-time pot.
	RefillPerSecond float64 `json:"refill_per_second,omitempty"`
	// Lifts is LiftsShort if it is empty.
	Lifts      Lifts   `json:"lifts,omitempty"`
	ExtraUnits int64   `json:"extra_units,omitempty"`
	Price      *string `json:"price,omitempty"`
	// StartsAt is now if it is nil or past: a grant never changes what has happened.
	StartsAt *time.Time `json:"starts_at,omitempty"`
	EndsAt   *time.Time `json:"ends_at,omitempty"`
	KeyID    *string    `json:"key_id,omitempty"`
}

// check returns the grant as it is stored, and adds the problems that can be
// seen without the database.
func (in Input) check(fields *fault.Fields, now time.Time) store.GrantInsertParams {
	reason := strings.TrimSpace(in.Reason)
	fields.Text("reason", reason, maxReasonChars)
	g := in.checkGift(fields)
	g.Reason, g.CreatedAt = reason, now
	if in.Tier != "" {
		g.Tier = &in.Tier
	}
	if in.KeyID != nil {
		// What is no number becomes an id that no key has.
		id, _ := strconv.ParseInt(strings.TrimSpace(*in.KeyID), 10, 64)
		g.KeyID = &id
	}
	g.StartsAt, g.EndsAt = in.checkTimes(fields, now)
	if g.RefillMilli > 0 && g.EndsAt == nil && g.KeyID == nil {
		fields.Add("ends_at", "is required for a bucket that refills, unless it is for one key")
	}
	return g
}

// checkGift checks what is given, which is the part that a tier has too.
func (in Input) checkGift(fields *fault.Fields) store.GrantInsertParams {
	g := store.GrantInsertParams{
		BurstTokens: in.BurstTokens, ExtraUnits: in.ExtraUnits, Lifts: strings.ToLower(strings.TrimSpace(string(in.Lifts))),
	}
	fields.Units("burst_tokens", g.BurstTokens)
	fields.Units("extra_units", g.ExtraUnits)
	if g.BurstTokens == 0 && g.ExtraUnits == 0 {
		fields.Add("burst_tokens", "or extra_units must be more than 0, or the grant gives nothing")
	}
	g.RefillMilli = in.checkRefill(fields)
	switch Lifts(g.Lifts) {
	case "":
		g.Lifts = string(LiftsShort)
	case LiftsShort, LiftsAll:
	default:
		fields.Add("lifts", "must be short or all")
	}
	if in.Price != nil {
		g.Price = new(fields.Amount("price", *in.Price))
	}
	return g
}

func (in Input) checkRefill(fields *fault.Fields) int64 {
	const field = "refill_per_second"
	rate := in.RefillPerSecond
	milli := math.Round(rate * 1000)
	switch {
	case rate == 0:
	case !(rate > 0 && rate <= fault.MaxUnits):
		fields.Add(field, "must be a number from 0 to 1,000,000,000,000")
	case milli/1000 != rate:
		fields.Add(field, "must have at most 3 decimal places")
	case in.BurstTokens == 0:
		fields.Add(field, "needs burst_tokens, the size of the bucket that it fills")
	case float64(in.BurstTokens)*1000 > milli*maxRefillSeconds:
		fields.Add(field, "must fill the bucket within 366 days, or be 0 for a one-time pot")
	default:
		return int64(milli)
	}
	return 0
}

func (in Input) checkTimes(fields *fault.Fields, now time.Time) (time.Time, *time.Time) {
	start := now
	if in.StartsAt != nil {
		fields.Time("starts_at", *in.StartsAt)
		if in.StartsAt.After(now) {
			start = in.StartsAt.UTC().Truncate(time.Millisecond)
		}
	}
	if in.EndsAt == nil {
		return start, nil
	}
	end := in.EndsAt.UTC().Truncate(time.Millisecond)
	switch {
	case !end.After(now):
		fields.Add("ends_at", "must be in the future")
	case !end.After(start):
		fields.Add("ends_at", "must be after starts_at")
	default:
		fields.Time("ends_at", end)
	}
	return start, &end
}
