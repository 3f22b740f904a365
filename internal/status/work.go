package status

import (
	"context"
	"fmt"
	"time"

	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/status/store"
)

// Work is what all nodes share: the policy, and the work in the background.
type Work struct {
	PolicyVersion     int64    `json:"policy_version" doc:"The version of the last change."`
	RollupLagSeconds  float64  `json:"rollup_lag_seconds" doc:"How far charts and breakdowns are behind the ledger."`
	CorruptDetails    int64    `json:"corrupt_details" doc:"Rows of detail that could not be read. Totals do not depend on them."`
	StatementsDue     int64    `json:"statements_due" doc:"Accounts that wait to be looked at for a statement."`
	StatementsFailing int64    `json:"statements_failing" doc:"Accounts whose statement could not be frozen."`
	Differences       int64    `json:"reconciliation_differences" doc:"What the last reconciliation found."`
	JobsWaiting       int64    `json:"jobs_waiting" doc:"Queued jobs that are due and have not started."`
	JobsRetrying      int64    `json:"jobs_retrying" doc:"Queued jobs that failed and will be tried again."`
	QueueLagSeconds   float64  `json:"queue_lag_seconds" doc:"How long the oldest waiting job has been due."`
	FailingDeliveries Failures `json:"failing_deliveries" doc:"Alerts whose last attempt, in the past 24 hours, failed, and that have not been redelivered."`
}

// Failures counts deliveries by where they were to go.
type Failures struct {
	Email           int64 `json:"email"`
	CompanyWebhooks int64 `json:"company_webhooks"`
	PartnerWebhooks int64 `json:"partner_webhooks"`
}

// River migrates its tables itself, so sqlc does not know them. It leaves a job
// that is soon to be retried as available.
const readQueue = `
SELECT count(*) FILTER (WHERE state = 'available' AND scheduled_at <= $1),
       count(*) FILTER (WHERE errors IS NOT NULL),
       least(min(scheduled_at) FILTER (WHERE state = 'available'), $1)
FROM river_job WHERE state IN ('available', 'retryable')`

func readWork(ctx context.Context, db change.DB, now time.Time) (Work, error) {
	row, err := store.New(db).WorkRead(ctx, store.WorkReadParams{Now: now, FailedSince: now.Add(-24 * time.Hour)})
	if err != nil {
		return Work{}, fmt.Errorf("read the state of background work: %w", err)
	}
	work := Work{
		PolicyVersion: row.PolicyVersion, RollupLagSeconds: max(0, now.Sub(row.OldestDetail).Seconds()), CorruptDetails: row.CorruptDetails,
		StatementsDue: row.StatementsDue, StatementsFailing: row.StatementsFailing, Differences: row.Differences,
		FailingDeliveries: Failures{Email: row.Email, CompanyWebhooks: row.CompanyWebhooks, PartnerWebhooks: row.PartnerWebhooks},
	}
	var oldestJob time.Time
	if err := db.QueryRow(ctx, readQueue, now).Scan(&work.JobsWaiting, &work.JobsRetrying, &oldestJob); err != nil {
		return Work{}, fmt.Errorf("read the state of the queue: %w", err)
	}
	work.QueueLagSeconds = now.Sub(oldestJob).Seconds()
	return work, nil
}
