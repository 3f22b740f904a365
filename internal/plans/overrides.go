package plans

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/plans/store"
)

// blockedCost stands for a null cost in OverrideInsert.
const blockedCost = -1

// resolveOverrides finds the endpoint of each override, and returns them as
// Load would. An archived endpoint is accepted only if it is among those held
// already, so that a plan can always be saved as it was read.
func resolveOverrides(ctx context.Context, q *store.Queries, problems *fault.Fields, given, held []Override) ([]Override, error) {
	if len(given) > endpoints.MaxEndpoints {
		problems.Add("overrides", "must hold at most %d overrides", endpoints.MaxEndpoints)
		return nil, nil
	}
	shapes := make([]string, len(given))
	for i, override := range given {
		// A route that has no shape is no endpoint, which is reported below.
		if shape, err := (endpoints.Route{Method: override.Method, Path: override.Path}).Shape(); err == nil {
			shapes[i] = shape
		}
	}
	rows, err := q.EndpointListByShape(ctx, shapes)
	if err != nil {
		return nil, fmt.Errorf("find overridden endpoints: %w", err)
	}
	usable, wasHeld := map[string]store.EndpointListByShapeRow{}, byEndpoint(held)
	for _, row := range rows {
		if _, ok := wasHeld[row.ID]; ok || !row.Archived {
			usable[row.Shape] = row
		}
	}

	overrides, places := make([]Override, len(given)), map[int64]int{}
	for i, override := range given {
		field := fmt.Sprintf("overrides[%d].", i)
		override.check(problems, field)
		endpoint, found := usable[shapes[i]]
		if first, repeated := places[endpoint.ID]; !found {
			problems.Add(field+"path", "and method name no endpoint; add the endpoint first")
		} else if repeated {
			problems.Add(field+"path", "names the same endpoint as overrides[%d]", first)
		}
		places[endpoint.ID] = i
		override.EndpointID, override.Method, override.Path = endpoint.ID, endpoint.Method, endpoint.Path
		overrides[i] = override
	}
	slices.SortFunc(overrides, func(a, b Override) int { return cmp.Compare(a.EndpointID, b.EndpointID) })
	return overrides, nil
}

func (o Override) check(problems *fault.Fields, field string) {
	switch {
	case o.Cost == nil && !o.Blocked:
		problems.Add(field+"cost", "is required unless the endpoint is blocked")
	case o.Cost != nil && o.Blocked:
		problems.Add(field+"cost", "can't be given for a blocked endpoint")
	case o.Cost != nil:
		problems.Units(field+"cost", *o.Cost)
	}
}

func byEndpoint(overrides []Override) map[int64]Override {
	found := make(map[int64]Override, len(overrides))
	for _, override := range overrides {
		found[override.EndpointID] = override
	}
	return found
}

func writeOverrides(ctx context.Context, q *store.Queries, planID int64, overrides []Override) error {
	if err := q.OverrideDelete(ctx, planID); err != nil {
		return err
	}
	params := store.OverrideInsertParams{PlanID: planID}
	for _, override := range overrides {
		cost := int64(blockedCost)
		if override.Cost != nil {
			cost = *override.Cost
		}
		params.EndpointIds, params.Costs = append(params.EndpointIds, override.EndpointID), append(params.Costs, cost)
	}
	return q.OverrideInsert(ctx, params)
}
