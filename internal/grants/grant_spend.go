package grants

import (
	"context"
	"fmt"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/grants/store"
)

// quietTime outlasts the longest hold, which can still give units back.
const quietTime = 2 * time.Hour

// MarkSpent sets SpentAt on each grant whose units and pot have been used up
// and untouched for two hours, so that spent top-ups without an end leave the
// hot path. No decision depends on it, and any node may run it at any time.
func MarkSpent(ctx context.Context, s *change.Store) error {
	return s.Do(ctx, access.System(), func(ctx context.Context, tx *change.Tx) error {
		accountIDs, err := store.New(tx).GrantMarkSpent(ctx, store.GrantMarkSpentParams{Now: tx.Now, QuietSince: tx.Now.Add(-quietTime)})
		if err != nil {
			return fmt.Errorf("mark spent grants: %w", err)
		}
		for _, id := range accountIDs {
			tx.Touch(change.Account, id)
		}
		return nil
	})
}
