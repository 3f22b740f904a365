// Package plans holds what an account may spend and what it pays: rate limits,
// a quota, dated prices and overrides of endpoint costs.
//
// Edits to limits, quota and overrides apply at once. A price is never
// replaced: each new one is dated, so past usage is never repriced.
package plans

import "time"

// Plan is a saved plan, with every default filled in.
type Plan struct {
	ID     int64   `json:"id,string"`
	Slug   string  `json:"slug"`
	Name   string  `json:"name"`
	Limits []Limit `json:"limits"`
	// Quota is nil when the plan is unlimited.
	Quota *Quota `json:"quota,omitempty"`
	// Price is the newest price, and nil when that is free.
	Price *Price `json:"price,omitempty"`
	// Prices holds every price that the plan has had, oldest first. It is never empty.
	Prices    []DatedPrice `json:"-"`
	Overrides []Override   `json:"overrides"`
	// PrivateTo is the slug of the only account that may use the plan, if any.
	PrivateTo string `json:"private_to,omitempty"`
	Archived  bool   `json:"archived"`
	// Revision starts at 1 and rises with each edit.
	Revision int64 `json:"revision"`
}

// Input is all that an admin says about a plan.
type Input struct {
	Name      string     `json:"name"`
	Limits    []Limit    `json:"limits,omitempty" doc:"At most 4."`
	Quota     *Quota     `json:"quota,omitempty" doc:"Leave out for unlimited."`
	Price     *Price     `json:"price,omitempty" doc:"Leave out for free."`
	Overrides []Override `json:"overrides,omitempty"`
	PrivateTo string     `json:"private_to,omitempty" doc:"The slug of the only account that may use the plan."`
	Revision  *int64     `json:"revision,omitempty" doc:"Save only if the plan is still at this revision; 0 means that it must not exist yet."`
}

// Input returns what would save the plan as it is, unless it was edited since.
// The two share their limits, quota, price and overrides.
func (p *Plan) Input() Input {
	return Input{
		Name: p.Name, Limits: p.Limits, Quota: p.Quota, Price: p.Price,
		Overrides: p.Overrides, PrivateTo: p.PrivateTo, Revision: new(p.Revision),
	}
}

// Currency returns the currency of the newest price, or "" if that is free.
func (p *Plan) Currency() string {
	if p.Price == nil {
		return ""
	}
	return p.Price.Currency
}

// PriceAt returns the newest price set at or before t, or else the first.
func (p *Plan) PriceAt(t time.Time) DatedPrice {
	i := len(p.Prices) - 1
	for i > 0 && p.Prices[i].SetAt.After(t) {
		i--
	}
	return p.Prices[i]
}

// Algorithm is how a rate limit counts.
type Algorithm string

// The algorithms.
const (
	Sliding Algorithm = "sliding"
	Fixed   Algorithm = "fixed"
	Log     Algorithm = "log"
	Bucket  Algorithm = "bucket"
)

// Scope says who shares a rate limit's counter.
type Scope string

// The scopes.
const (
	ScopeAccount Scope = "account"
	ScopeKey     Scope = "key"
)

// Limit is a rate limit: Limit units in each window.
type Limit struct {
	Name          string    `json:"name"`
	Limit         int64     `json:"limit"`
	WindowSeconds int64     `json:"window_seconds"`
	Algorithm     Algorithm `json:"algorithm,omitempty" doc:"sliding (the default), fixed, log or bucket."`
	Scope         Scope     `json:"scope,omitempty" doc:"account (the default) or key."`
	// Capacity is set on every saved bucket, and on no other limit.
	Capacity *int64 `json:"capacity,omitempty" doc:"For a bucket only. The default is the limit."`
	Shadow   bool   `json:"shadow,omitempty" doc:"Refuse nothing, and record what would have been refused."`
}

// AtOnce returns the most units that the limit can admit in one call.
func (l Limit) AtOnce() int64 {
	if l.Capacity != nil {
		return *l.Capacity
	}
	return l.Limit
}

// Overage is what happens once a quota is spent.
type Overage string

// The overage rules.
const (
	Block Overage = "block"
	Bill  Overage = "bill"
)

// Quota is the allowance for one billing period.
type Quota struct {
	Units          int64   `json:"units"`
	Overage        Overage `json:"overage,omitempty" doc:"block (the default) or bill."`
	OverageCeiling *int64  `json:"overage_ceiling" required:"false" doc:"With bill only: the most overage units in a period."`
}

// Override gives an endpoint another cost on one plan, or blocks it. Exactly
// one of Cost and Blocked is set.
type Override struct {
	// EndpointID is ignored on input, where Method and Path name the endpoint.
	EndpointID int64  `json:"-"`
	Method     string `json:"method"`
	Path       string `json:"path"`
	Cost       *int64 `json:"cost,omitempty"`
	Blocked    bool   `json:"blocked,omitempty"`
}
