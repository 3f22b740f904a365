package plans

import (
	"fmt"

	"github.com/headroom/headroom/internal/endpoints"
)

// blocks finds the calls that plans mean to block, and that the endpoints let through.
type blocks struct {
	table   *endpoints.Table
	inForce map[int64]bool
	// narrower holds what was found for each blocked endpoint, since plans share them.
	narrower map[int64][]endpoints.Endpoint
}

// blockWarnings returns a warning for each block whose endpoint was removed, or
// has narrower ones that the plan says nothing about. It looks at the outcome,
// so it holds however the endpoints were changed.
func blockWarnings(plans []Plan, catalog endpoints.Catalog) ([]Warning, error) {
	b := blocks{inForce: map[int64]bool{}, narrower: map[int64][]endpoints.Endpoint{}}
	for _, e := range catalog.Endpoints {
		b.inForce[e.ID] = true
	}
	var warnings []Warning
	for _, plan := range plans {
		overrides := byEndpoint(plan.Overrides)
		for _, block := range plan.Overrides {
			if plan.Archived || !block.Blocked {
				continue
			}
			gap, err := b.gap(catalog, endpoints.Endpoint{ID: block.EndpointID, Method: block.Method, Path: block.Path}, overrides)
			if err != nil {
				return nil, err
			}
			if gap != "" {
				message := fmt.Sprintf("The %s plan blocks %s %s, but %s.", plan.Name, block.Method, block.Path, gap)
				warnings = append(warnings, Warning{Plan: plan.Slug, Message: message})
			}
		}
	}
	return warnings, nil
}

// gap says how calls get past one block, or is empty.
func (b *blocks) gap(catalog endpoints.Catalog, blocked endpoints.Endpoint, overrides map[int64]Override) (_ string, err error) {
	if !b.inForce[blocked.ID] {
		return "that endpoint was removed, so the block does nothing. Add the endpoint again, or take the block off the plan", nil
	}
	if b.table == nil {
		if b.table, err = endpoints.NewTable(catalog); err != nil {
			return "", err
		}
	}
	if _, known := b.narrower[blocked.ID]; !known {
		if b.narrower[blocked.ID], err = b.table.Narrower(blocked); err != nil {
			return "", err
		}
	}
	var open []string
	for _, e := range b.narrower[blocked.ID] {
		if _, decided := overrides[e.ID]; !decided && !e.Public {
			open = append(open, e.Name())
		}
	}
	if len(open) == 0 {
		return "", nil
	}
	return "not the narrower " + listSome(open) + ". Block each on the plan too, or give it a cost there if it is meant to be open", nil
}
