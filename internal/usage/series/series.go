// Package series rolls the ledger's detail up over time, and reads it back.
//
// An account has one row for each quarter of an hour and each local day in
// which it was active. The row holds totals, and the same figures packed by
// key, by endpoint and by refusal, so the cost of a rollup grows with the
// number of active accounts and not with keys times endpoints. Detail is
// deleted in the transaction that adds it, so it counts exactly once, and then
// every series and every breakdown sums to the ledger's totals.
package series

import (
	"context"

	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/internal/usage/series/store"
)

// Service rolls up and reads usage over time.
type Service struct {
	store *change.Store
	// batchBytes is how much detail one transaction takes, give or take a row.
	batchBytes int64
}

// New returns a Service.
func New(store *change.Store) *Service { return &Service{store: store, batchBytes: 32 << 20} }

func (s *Service) queries(ctx context.Context) *store.Queries { return store.New(s.store.DB(ctx)) }

// Figures is what happened in some stretch of time, or to some key or endpoint.
type Figures struct {
	Requests int64 `json:"requests" doc:"Allowed calls."`
	Refused  int64 `json:"refused"`
	Observed int64 `json:"observed" doc:"Allowed calls that only observe mode let through."`
	Shadowed int64 `json:"shadowed" doc:"Times that a shadow limit would have refused."`
	Units    int64 `json:"units" doc:"Included, granted, overage and unbilled together."`
	usage.Classes
}

func figuresOf(line *usage.Line) Figures {
	f := Figures{Units: line.Units(), Classes: line.Classes}
	switch line.Outcome {
	case usage.Allowed:
		f.Requests = line.Calls
	case usage.Refused:
		f.Refused = line.Calls
	case usage.Observed:
		f.Requests, f.Observed = line.Calls, line.Calls
	case usage.Shadowed:
		f.Shadowed = line.Calls
	}
	return f
}

// Add adds other to f.
func (f *Figures) Add(other Figures) {
	f.Requests += other.Requests
	f.Refused += other.Refused
	f.Observed += other.Observed
	f.Shadowed += other.Shadowed
	f.Included += other.Included
	f.Granted += other.Granted
	f.Overage += other.Overage
	f.Unbilled += other.Unbilled
	f.Units = f.Classes.Units()
}

// stored lists the figures that are packed, in their stored order.
func (f *Figures) stored() [8]*int64 {
	return [...]*int64{&f.Requests, &f.Refused, &f.Observed, &f.Shadowed, &f.Included, &f.Granted, &f.Overage, &f.Unbilled}
}
