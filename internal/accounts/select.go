package accounts

import (
	"context"
	"fmt"
	"time"

	"github.com/headroom/headroom/internal/accounts/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/postgres"
)

// Selection says which accounts Select finds. What is zero keeps all but the archived.
type Selection struct {
	// Search is part of a name or a slug, in any letter case.
	Search    string
	ManagerID int64
	Archived  bool
	// Only, unless nil, holds the ids to choose from.
	Only []int64
	// ExistedBy leaves out accounts that were both created and started after it.
	ExistedBy *time.Time
	// After is a slug, and Most how many accounts to find.
	After string
	Most  int
}

// Select returns the ids of accounts, by slug. It checks no permission.
func Select(ctx context.Context, db change.DB, s Selection) ([]int64, error) {
	// A rare word is found by the trigram index, and a common one by reading in the order of slugs.
	ids, err := store.New(postgres.PlanAfresh(db)).AccountList(ctx, store.AccountListParams{
		Pattern: postgres.Containing(s.Search), ManagerID: s.ManagerID, Archived: s.Archived,
		OnlyIds: s.Only, ExistedBy: s.ExistedBy, After: s.After, Most: int64(s.Most),
	})
	if err != nil {
		return nil, fmt.Errorf("list accounts: %w", err)
	}
	return ids, nil
}
