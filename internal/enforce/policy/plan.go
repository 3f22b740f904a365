package policy

import (
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/plans"
)

// Algorithm is plans.Algorithm as the script knows it.
type Algorithm uint8

// The algorithms. The numbers are part of each counter's identity in Redis.
const (
	Sliding Algorithm = iota
	Fixed
	Bucket
	Log
)

var algorithms = map[plans.Algorithm]Algorithm{
	plans.Sliding: Sliding, plans.Fixed: Fixed, plans.Bucket: Bucket, plans.Log: Log,
}

// Limit is a rate limit, ready for deciding.
type Limit struct {
	Name      string
	Algorithm Algorithm
	// Units are admitted per Window milliseconds, and at most Capacity at once.
	Units, Window, Capacity int64
	// Keyed limits count each key apart. Short ones are lifted by every burst.
	Keyed, Shadow, Short bool
}

// Plan is a plan, ready for deciding. It is never changed, only replaced.
type Plan struct {
	Source plans.Plan
	Limits []Limit
	// Keyed is whether any limit is.
	Keyed bool
	// Shape is the same for limits that can share a tab, and 0 if these allow none.
	Shape uint32
	// Described lists the limits that can refuse, as RateLimit-Policy does.
	Described string

	overrides map[int64]plans.Override
	replaced  atomic.Bool
	// EditSeenAt is when this node read the plan, in Unix milliseconds, or 0 if it was never edited.
	EditSeenAt int64
}

func newPlan(source plans.Plan) *Plan {
	plan := &Plan{Source: source, overrides: map[int64]plans.Override{}}
	var described []string
	for _, l := range source.Limits {
		limit := Limit{
			Name: l.Name, Algorithm: algorithms[l.Algorithm],
			Units: l.Limit, Window: l.WindowSeconds * 1000, Capacity: l.AtOnce(),
			Keyed: l.Scope == plans.ScopeKey, Shadow: l.Shadow, Short: grants.LiftsShort.Covers(l.WindowSeconds),
		}
		plan.Limits, plan.Keyed = append(plan.Limits, limit), plan.Keyed || limit.Keyed
		if !l.Shadow {
			described = append(described, fmt.Sprintf("%q;q=%d;w=%d", l.Name, l.Limit, l.WindowSeconds))
		}
	}
	plan.Described, plan.Shape = strings.Join(described, ", "), shapeOf(plan.Limits)
	for _, override := range source.Overrides {
		plan.overrides[override.EndpointID] = override
	}
	return plan
}

// Charge is what a call's endpoint comes to on a plan.
type Charge struct {
	Endpoint, Cost int64
	Blocked        bool
}

// Dearest returns the dearest of the endpoints that a call may be read as.
func (p *Plan) Dearest(readings []*endpoints.Endpoint) Charge {
	dearest := Charge{Cost: -1}
	for _, endpoint := range readings {
		if endpoint.Public {
			continue
		}
		charge := Charge{Endpoint: endpoint.ID, Cost: endpoint.Cost}
		if override, ok := p.overrides[endpoint.ID]; ok {
			if charge.Blocked = override.Blocked; charge.Blocked {
				return charge
			}
			charge.Cost = *override.Cost
		}
		if charge.Cost > dearest.Cost {
			dearest = charge
		}
	}
	return dearest
}
