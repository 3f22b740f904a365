package plans

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/plans/store"
)

// Load returns the plans with the given ids, archived ones too, ordered by
// slug; nil means all. It checks no permission. It is one statement, so each
// plan is whole even while it is being edited.
func Load(ctx context.Context, db change.DB, ids []int64) ([]Plan, error) {
	rows, err := store.New(db).PlanLoad(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("load plans: %w", err)
	}
	plans := make([]Plan, len(rows))
	for i, row := range rows {
		if plans[i], err = decode(row); err != nil {
			return nil, fmt.Errorf("decode plan %s: %w", row.Slug, err)
		}
	}
	return plans, nil
}

func decode(row store.PlanLoadRow) (Plan, error) {
	plan := Plan{
		ID: row.ID, Slug: row.Slug, Name: row.Name, PrivateTo: row.PrivateTo,
		Archived: row.ArchivedAt != nil, Revision: row.Revision,
	}
	var overrides []struct {
		Override
		ID int64 `json:"id"`
	}
	err := errors.Join(
		json.Unmarshal(row.Limits, &plan.Limits), json.Unmarshal(row.Quota, &plan.Quota),
		json.Unmarshal(row.Prices, &plan.Prices), json.Unmarshal(row.Overrides, &overrides),
	)
	if err != nil {
		return Plan{}, err
	}
	plan.Overrides = make([]Override, len(overrides))
	for i, override := range overrides {
		override.EndpointID = override.ID
		plan.Overrides[i] = override.Override
	}
	for i, dated := range plan.Prices {
		plan.Prices[i].SetAt = dated.SetAt.UTC()
	}
	if newest := plan.Prices[len(plan.Prices)-1].Price; !newest.Free() {
		plan.Price = &newest
	}
	return plan, nil
}

// LoadOne is Load for the id of a plan that is known to exist.
func LoadOne(ctx context.Context, db change.DB, id int64) (Plan, error) {
	plans, err := Load(ctx, db, []int64{id})
	if err != nil {
		return Plan{}, err
	}
	if len(plans) == 0 {
		return Plan{}, fmt.Errorf("load plan %d: no such plan", id)
	}
	return plans[0], nil
}
