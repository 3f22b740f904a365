package enforce_test

import (
	"fmt"
	"strconv"
	"time"

	"pgregory.net/rapid"

	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/plans"
)

// scale multiplies every amount of a run, so that some runs pass 2^53 when
// units meet milliseconds.
type scale int64

func drawScale(t *rapid.T) scale {
	return rapid.SampledFrom([]scale{1, 1, 1, 997, 4_999_999_937}).Draw(t, "scale")
}

func (s scale) units(t *rapid.T, label string, least, most int64) int64 {
	return rapid.Int64Range(least, most).Draw(t, label) * int64(s)
}

func pick[T any](t *rapid.T, label string, values ...T) T {
	return values[rapid.Uint64().Draw(t, label)*0x9e3779b97f4a7c15>>32%uint64(len(values))]
}

func (s scale) limit(t *rapid.T) plans.Limit {
	l := plans.Limit{
		Algorithm:     pick(t, "algorithm", algorithms...),
		WindowSeconds: pick[int64](t, "window", 1, 2, 7, 10, 60, 61, 3600, 86400),
		Scope:         pick(t, "scope", plans.ScopeAccount, plans.ScopeAccount, plans.ScopeKey),
		Shadow:        pick(t, "shadow", false, false, false, false, true),
		Limit:         s.units(t, "limit", 3, 30),
	}
	if l.Algorithm == plans.Log && l.Limit > 100_000 {
		l.Algorithm = plans.Sliding
	}
	if l.Algorithm == plans.Bucket {
		l.Capacity = new(s.units(t, "capacity", 3, 40))
	}
	return l
}

func (s scale) quota(t *rapid.T) *plans.Quota {
	quota := &plans.Quota{Units: s.units(t, "quota", 0, 150), Overage: pick(t, "overage", plans.Block, plans.Bill, "")}
	if quota.Overage == "" {
		return nil
	}
	if quota.Overage == plans.Bill && rapid.Bool().Draw(t, "has ceiling") {
		quota.OverageCeiling = new(s.units(t, "ceiling", 0, 40))
	}
	return quota
}

func (s scale) plan(t *rapid.T) plans.Input {
	limits := rapid.SliceOfNDistinct(rapid.Custom(s.limit), pick(t, "limits", 0, 1, 1, 2, 3), 4, func(l plans.Limit) string {
		return fmt.Sprint(l.Algorithm, l.WindowSeconds, l.Scope, l.Shadow)
	}).Draw(t, "limits")
	for i := range limits {
		limits[i].Name = fmt.Sprint("limit", i)
	}
	return plans.Input{Limits: limits, Quota: s.quota(t)}
}

// roomyPlan has only windows and buckets on the whole account, wide enough for runs of calls to share a tab.
func (s scale) roomyPlan(t *rapid.T) plans.Input {
	plan := plans.Input{Quota: s.quota(t)}
	for i, window := range rapid.SliceOfNDistinct(rapid.SampledFrom([]int64{2, 7, 60, 61, 3600}), 0, 4, rapid.ID).Draw(t, "windows") {
		limit := plans.Limit{
			Name: fmt.Sprint("limit", i), Algorithm: pick(t, "algorithm", plans.Sliding, plans.Fixed, plans.Bucket), WindowSeconds: window,
			Scope: plans.ScopeAccount, Shadow: pick(t, "shadow", false, false, false, true), Limit: s.units(t, "limit", 25, 120),
		}
		if limit.Algorithm == plans.Bucket {
			limit.Capacity = new(s.units(t, "capacity", 25, 120))
		}
		plan.Limits = append(plan.Limits, limit)
	}
	return plan
}

// grant returns a grant that starts at now, ends after one of lengths (0: never), and may be for one key.
func (s scale) grant(t *rapid.T, now time.Time, keyID int64, lengths ...time.Duration) grants.Input {
	in := grants.Input{StartsAt: &now}
	if length := pick(t, "length", lengths...); length > 0 {
		in.EndsAt = new(now.Add(length))
	}
	if pick(t, "for one key", false, false, true) {
		in.KeyID = new(strconv.FormatInt(keyID, 10))
	}
	gives := pick(t, "gives", "tokens", "tokens", "units", "both")
	if gives != "tokens" {
		in.ExtraUnits = s.units(t, "extra units", 1, 30)
	}
	if gives != "units" {
		in.BurstTokens, in.Lifts = s.units(t, "tokens", 1, 15), pick(t, "lifts", grants.LiftsShort, grants.LiftsAll)
		if in.EndsAt != nil || in.KeyID != nil {
			in.RefillPerSecond = float64(pick[int64](t, "refill", 0, 1, 250, 1000, 3000)*int64(s)) / 1000
		}
	}
	return in
}
