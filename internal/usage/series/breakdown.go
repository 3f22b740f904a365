package series

import (
	"cmp"
	"context"
	"slices"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/keys"
)

// Breakdown is an account's usage three ways, each with the largest first.
// Keys and Endpoints each sum to Total.
type Breakdown struct {
	Total     Figures   `json:"total"`
	Keys      []Part    `json:"keys"`
	Endpoints []Part    `json:"endpoints"`
	Refusals  []Refusal `json:"refusals"`
}

// Part is the usage of one key or one endpoint.
type Part struct {
	ID   int64  `json:"id,string" doc:"0 for usage that has no key, or matched no endpoint."`
	Name string `json:"name" doc:"The key's name, or the endpoint's method and path."`
	Figures
}

// NoKey names the usage that came with no key.
const NoKey = "recorded usage"

// Breakdown returns the usage of the days that Days returns for the same range.
func (s *Service) Breakdown(ctx context.Context, actor access.Actor, account *accounts.Account, r Range) (Breakdown, error) {
	t, err := s.Timeline(ctx, actor, account, Query{Range: r, Step: Daily, Split: SplitLimit})
	return t.Breakdown, err
}

// breakdownOf names what a tally holds. A partner is told of no shadow limit.
func (s *Service) breakdownOf(ctx context.Context, actor access.Actor, sum *tally, total Figures) (Breakdown, error) {
	keyNames, err := keys.Names(ctx, s.store.DB(ctx), sum.ids(byKey))
	if err != nil {
		return Breakdown{}, err
	}
	endpointNames, err := endpoints.Names(ctx, s.store.DB(ctx), sum.ids(byEndpoint))
	if err != nil {
		return Breakdown{}, err
	}
	keyNames[0] = NoKey
	return Breakdown{
		Total: total, Keys: sum.parts(byKey, keyNames), Endpoints: sum.parts(byEndpoint, endpointNames),
		Refusals: slices.DeleteFunc(sum.refusals(), func(r Refusal) bool { return r.Refused+r.Observed == 0 && !actor.Can(access.Read) }),
	}, nil
}

// of returns the shares of one dimension that have not cancelled out.
func (t *tally) of(d dimension) []share {
	return slices.DeleteFunc(slices.Clone(t.shares), func(s share) bool { return s.dimension != d || s.Figures == Figures{} })
}

func (t *tally) ids(d dimension) []int64 {
	ids := []int64{}
	for _, s := range t.of(d) {
		ids = append(ids, s.id)
	}
	return ids
}

func (t *tally) parts(d dimension, names map[int64]string) []Part {
	parts := []Part{}
	for _, s := range t.of(d) {
		parts = append(parts, Part{ID: s.id, Name: names[s.id], Figures: s.Figures})
	}
	slices.SortFunc(parts, func(a, b Part) int {
		return cmp.Or(cmp.Compare(b.Units, a.Units), cmp.Compare(b.Requests+b.Refused, a.Requests+a.Refused), cmp.Compare(a.ID, b.ID))
	})
	return parts
}
