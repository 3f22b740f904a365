package export

import (
	"context"

	"github.com/headroom/headroom/internal/queue"
)

// Attempt runs a statement's job as the queue would.
func (s *Service) Attempt(ctx context.Context, statementID int64, attempt int) error {
	return s.attempt(ctx, queue.Job[job]{Args: job{Statement: statementID}, Attempt: attempt})
}

var MinorUnits = minorUnits
