package plans

import (
	"cmp"
	"context"
	"fmt"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/plans/store"
)

// Sizes of a page of plans or accounts.
const (
	DefaultPageSize = 100
	MaxPageSize     = 1000
)

// CheckPage checks the cursor and limit of a list that is ordered by slug, and
// returns the size of the page.
func CheckPage(problems *fault.Fields, after string, limit int) int {
	if after != "" && !IsSlug(after) {
		problems.Add("cursor", "must be one that the page before returned")
	}
	if limit < 0 || limit > MaxPageSize {
		problems.Add("limit", "must be from 1 to %d", MaxPageSize)
	}
	return cmp.Or(limit, DefaultPageSize)
}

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
	limit := CheckPage(&problems, filter.After, filter.Limit)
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
	if page, err = Load(ctx, db, ids); len(page) > limit {
		page, next = page[:limit], page[limit-1].Slug
	}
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
