package usage

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/change"
)

// RecordMany is Record for one id and reason in many accounts, each with the
// unclassed units of its entry. Its caller checks the units and writes the audit
// entries. It fails with a unique violation if an account has the id already.
func RecordMany(ctx context.Context, tx *change.Tx, id, reason string, entries []Entry) error {
	columns := []string{"account_id", "id", "units", "reason", "recorded_at"}
	_, err := tx.CopyFrom(ctx, pgx.Identifier{"usage_recordings"}, columns, pgx.CopyFromSlice(len(entries), func(i int) ([]any, error) {
		return []any{entries[i].Account, id, entries[i].Unclassed, reason, tx.Now}, nil
	}))
	if err != nil {
		return fmt.Errorf("record usage: %w", err)
	}
	return Post(ctx, tx, tx.Now, func(each func(*Entry)) error {
		for i := range entries {
			each(&entries[i])
		}
		return nil
	})
}
