package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Querier is what generated queries run on: a pool or a transaction.
type Querier interface {
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// PlanAfresh has Postgres plan each query for a list of rows by its own
// arguments. It is for optional filters, where no one plan can pick the right index.
func PlanAfresh(db Querier) Querier { return plannedAfresh{db} }

type plannedAfresh struct{ Querier }

// Query sends an unnamed statement, whose plan Postgres does not keep.
func (db plannedAfresh) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	return db.Querier.Query(ctx, sql, append([]any{pgx.QueryExecModeCacheDescribe}, args...)...)
}
