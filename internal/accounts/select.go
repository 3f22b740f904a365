package accounts

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/accounts/store"
	"github.com/headroom/headroom/internal/change"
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

var likeEscapes = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// Select returns the ids of accounts, by slug. It checks no permission.
func Select(ctx context.Context, db change.DB, s Selection) ([]int64, error) {
	ids, err := store.New(plannedAfresh{db}).AccountList(ctx, store.AccountListParams{
		Pattern: "%" + likeEscapes.Replace(s.Search) + "%", ManagerID: s.ManagerID, Archived: s.Archived,
		OnlyIds: s.Only, ExistedBy: s.ExistedBy, After: s.After, Most: int64(s.Most),
	})
	if err != nil {
		return nil, fmt.Errorf("list accounts: %w", err)
	}
	return ids, nil
}

// plannedAfresh keeps Postgres from reusing a query's plan: a rare word is found
// by the trigram index, and a common one by reading in the order of slugs.
type plannedAfresh struct{ change.DB }

func (db plannedAfresh) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	return db.DB.Query(ctx, sql, append([]any{pgx.QueryExecModeCacheDescribe}, args...)...)
}
