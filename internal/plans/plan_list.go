package plans

import (
	"context"
	"fmt"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/paging"
	"github.com/headroom/headroom/internal/plans/store"
)

// Filter chooses a page of plans.
type Filter struct {
	// Archived lists archived plans too.
	Archived bool
	// After is the cursor that the page before returned.
	After string
	// Limit is the size of the page; 0 means the default.
	Limit int
}

// Listed is a plan with the number of open accounts that are on it now.
type Listed struct {
	Plan
	Accounts int64 `json:"accounts"`
}

// Page returns a page of plans by slug, and the next page's cursor or "".
func (s *Service) Page(ctx context.Context, actor access.Actor, filter Filter) (page []Plan, next string, err error) {
	if err := actor.Require(access.Read); err != nil {
		return nil, "", err
	}
	var problems fault.Fields
	limit := paging.BySlug(&problems, filter.After, filter.Limit)
	if err := problems.Err(); err != nil {
		return nil, "", err
	}
	db := s.store.DB(ctx)
	ids, err := store.New(db).PlanList(ctx, store.PlanListParams{After: filter.After, Archived: filter.Archived, Most: int64(limit) + 1})
	if err != nil {
		return nil, "", fmt.Errorf("list plans: %w", err)
	}
	if len(ids) == 0 {
		return nil, "", nil
	}
	page, err = Load(ctx, db, ids)
	page, next = paging.Cut(page, limit, func(p Plan) string { return p.Slug })
	return page, next, err
}

// List is Page with each plan's accounts counted, which reads an entry for every account.
func (s *Service) List(ctx context.Context, actor access.Actor, filter Filter) (page []Listed, next string, err error) {
	plans, next, err := s.Page(ctx, actor, filter)
	if err != nil || len(plans) == 0 {
		return []Listed{}, "", err
	}
	ids := make([]int64, len(plans))
	for i := range plans {
		ids[i] = plans[i].ID
	}
	rows, err := store.New(s.store.DB(ctx)).PlanCountAccounts(ctx, store.PlanCountAccountsParams{Ids: ids, Now: s.store.Now()})
	if err != nil {
		return nil, "", fmt.Errorf("count accounts by plan: %w", err)
	}
	counts := map[int64]int64{}
	for _, row := range rows {
		counts[row.PlanID] = row.Accounts
	}
	for _, plan := range plans {
		page = append(page, Listed{Plan: plan, Accounts: counts[plan.ID]})
	}
	return page, next, nil
}
