package alerts

import (
	"context"
	"strconv"

	"github.com/headroom/headroom/internal/billing/statements"
	"github.com/headroom/headroom/internal/change"
)

// AnnounceFrozen is the statements.Hook that raises StatementFrozen.
func (s *Service) AnnounceFrozen(ctx context.Context, _ *change.Tx, frozen []statements.Statement) error {
	events := make([]Event, len(frozen))
	for i := range frozen {
		f := &frozen[i]
		events[i] = Event{AccountID: f.AccountID, Type: StatementFrozen, Key: strconv.FormatInt(f.ID, 10), Data: Statement{
			StatementID: f.ID, Number: statements.Reference(f.Number), PeriodStart: f.PeriodStart.UTC(), PeriodEnd: f.PeriodEnd.UTC(),
			Currency: f.Currency, Total: f.TotalAmount,
		}}
	}
	return s.Raise(ctx, events...)
}
