package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Beginner is a pool or a transaction.
type Beginner interface {
	Begin(ctx context.Context) (pgx.Tx, error)
}

// PlanAfresh runs a read that Postgres plans for its own arguments. It is for
// queries with optional filters, where no one plan can pick the right index.
func PlanAfresh[T any](ctx context.Context, db Beginner, read func(pgx.Tx) (T, error)) (result T, err error) {
	err = pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "SET LOCAL plan_cache_mode = force_custom_plan"); err != nil {
			return err
		}
		result, err = read(tx)
		return err
	})
	return result, err
}
