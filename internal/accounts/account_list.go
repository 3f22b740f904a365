package accounts

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/paging"
)

// Filter chooses a page of accounts.
type Filter struct {
	// Search is part of a name or a slug, in any letter case.
	Search string
	// ManagerID, unless 0, lists only that person's accounts.
	ManagerID int64
	// Archived lists archived accounts too.
	Archived bool
	// After is the cursor that the page before returned.
	After string
	// Limit is the size of the page; 0 means the default.
	Limit int
}

// List returns a page of the accounts that the actor may read, by slug, and the
// next page's cursor or "".
func (s *Service) List(ctx context.Context, actor access.Actor, filter Filter) (page []Account, next string, err error) {
	if err := requireReader(actor); err != nil {
		return nil, "", err
	}
	var problems fault.Fields
	limit := paging.BySlug(&problems, filter.After, filter.Limit)
	selection := Selection{
		Search: strings.TrimSpace(filter.Search), ManagerID: filter.ManagerID,
		Archived: filter.Archived, After: filter.After, Most: limit + 1,
	}
	if selection.Search != "" {
		problems.Text("search", selection.Search, maxNameLength)
	}
	if err := problems.Err(); err != nil {
		return nil, "", err
	}
	if actor.Role == access.Partner {
		// Not nil even when empty, since nil means every account.
		selection.Only = slices.AppendSeq([]int64{}, maps.Keys(actor.Accounts))
	}
	ids, err := Select(ctx, s.store.DB(ctx), selection)
	if err != nil {
		return nil, "", err
	}
	page, err = read(ctx, s.store.DB(ctx), ids, s.store.Now())
	page, next = paging.Cut(page, limit, func(a Account) string { return a.Slug })
	return page, next, err
}
