package change

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// InsertMany writes count rows to a table that has an identity column id. row
// returns the values of the columns, given the id that the row is to have.
func (tx *Tx) InsertMany(ctx context.Context, table string, columns []string, count int, row func(i int, id int64) []any) error {
	// A failed query's error comes back from its rows.
	rows, _ := tx.Query(ctx, "SELECT nextval(s) FROM CAST(pg_get_serial_sequence($1, 'id') AS regclass) s, generate_series(1, $2::int)", table, count)
	ids, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	if err != nil {
		return err
	}
	_, err = tx.CopyFrom(ctx, pgx.Identifier{table}, columns, pgx.CopyFromSlice(count, func(i int) ([]any, error) { return row(i, ids[i]), nil }))
	if err != nil {
		return err
	}
	// A foreign key's check that was planned while the table was small would scan
	// all of it for each row that refers to it.
	_, err = tx.Exec(ctx, "DISCARD PLANS")
	return err
}

// AllowPauses lets a transaction go a minute between two statements, which
// work on a large input can take on a busy node.
func AllowPauses(ctx context.Context, tx DB) error {
	if _, err := tx.Exec(ctx, "SET LOCAL idle_in_transaction_session_timeout = '1min'"); err != nil {
		return fmt.Errorf("allow pauses: %w", err)
	}
	return nil
}
