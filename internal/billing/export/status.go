package export

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/billing/export/store"
	"github.com/headroom/headroom/internal/fault"
)

// State is how far a statement has been passed on. The values are stored.
type State string

// The states.
const (
	Unsent  State = "unsent"
	Sending State = "sending"
	// Retrying has failed, and will be tried again by itself. Failed will not.
	Retrying State = "retrying"
	Failed   State = "failed"
	// Sent is in Stripe, and Marked was sent by other means.
	Sent   State = "sent"
	Marked State = "marked"
)

// Status is how far one statement has been passed on.
type Status struct {
	StatementID int64      `json:"statement_id,string"`
	Account     string     `json:"account" doc:"The account's slug."`
	AccountName string     `json:"account_name"`
	Month       string     `json:"month"`
	State       State      `json:"state" enum:"unsent,sending,retrying,failed,sent,marked"`
	CustomerID  string     `json:"customer_id" doc:"The Stripe customer that it was last sent to, if any."`
	Error       string     `json:"error" doc:"Why the last attempt failed."`
	UpdatedAt   *time.Time `json:"updated_at"`
}

func statusOf(row store.StatementExport, account, accountName string) Status {
	status := Status{
		StatementID: row.StatementID, Account: account, AccountName: accountName, Month: row.Month,
		State: State(row.State), Error: row.Error, UpdatedAt: new(row.UpdatedAt.UTC()),
	}
	if n := len(row.Customers); n > 0 {
		status.CustomerID = row.Customers[n-1]
	}
	return status
}

// Status returns how far a statement has been passed on.
func (s *Service) Status(ctx context.Context, actor access.Actor, statementID int64) (Status, error) {
	if err := actor.Require(access.Read); err != nil {
		return Status{}, err
	}
	statement, err := s.statements.Get(ctx, actor, statementID)
	if err != nil {
		return Status{}, err
	}
	row, err := s.queries(ctx).ExportGet(ctx, statementID)
	if errors.Is(err, pgx.ErrNoRows) {
		return Status{StatementID: statementID, Account: statement.Account, AccountName: statement.AccountName, Month: statement.Month, State: Unsent}, nil
	}
	return statusOf(row, statement.Account, statement.AccountName), err
}

// Failing lists, by number, the statements of any month whose last attempt failed.
func (s *Service) Failing(ctx context.Context, actor access.Actor, after int64, limit int) ([]Status, error) {
	if err := actor.Require(access.Read); err != nil {
		return nil, err
	}
	rows, err := s.queries(ctx).ExportListFailing(ctx, store.ExportListFailingParams{After: after, Most: int64(limit)})
	if err != nil {
		return nil, fmt.Errorf("list failed exports: %w", err)
	}
	failing := make([]Status, len(rows))
	for i, row := range rows {
		failing[i] = statusOf(row.StatementExport, row.Slug, row.AccountName)
	}
	return failing, nil
}

// Progress counts a month's statements by how far they have come.
type Progress struct {
	Month      string `json:"month"`
	Statements int64  `json:"statements"`
	Last       int64  `json:"last" doc:"The highest number among them, or 0."`
	Sent       int64  `json:"sent" doc:"In Stripe, or marked as sent."`
	Marked     int64  `json:"marked" doc:"Those of sent that were marked."`
	Sending    int64  `json:"sending"`
	Failing    int64  `json:"failing" doc:"Failed, whether or not they will be tried again."`
}

// Unsent returns how many nobody has tried to pass on.
func (p Progress) Unsent() int64 { return p.Statements - p.Sent - p.Sending - p.Failing }

// Progress returns that of a month such as "2027-03", or for "" of the latest that has statements.
func (s *Service) Progress(ctx context.Context, actor access.Actor, month string) (Progress, error) {
	if err := actor.Require(access.Read); err != nil {
		return Progress{}, err
	}
	if month == "" {
		months, err := s.Months(ctx, actor)
		if err != nil || len(months) == 0 {
			return Progress{}, err
		}
		month = months[0]
	}
	month, err := s.checkMonth(month)
	if err != nil {
		return Progress{}, err
	}
	row, err := s.queries(ctx).ExportProgress(ctx, month)
	if err != nil {
		return Progress{}, fmt.Errorf("count exports: %w", err)
	}
	return Progress{Month: month, Statements: row.Statements, Last: row.Last, Sent: row.Sent, Marked: row.Marked, Sending: row.Sending, Failing: row.Failing}, nil
}

// Months lists the months that have statements, the latest first.
func (s *Service) Months(ctx context.Context, actor access.Actor) ([]string, error) {
	if err := actor.Require(access.Read); err != nil {
		return nil, err
	}
	return s.queries(ctx).MonthList(ctx)
}

func (s *Service) checkMonth(text string) (string, error) {
	var problems fault.Fields
	month := billing.CheckMonth(&problems, "month", text, s.store.Now())
	if month.IsZero() && len(problems) == 0 {
		problems.Add("month", "is required")
	}
	return month.Format(billing.MonthLayout), problems.Err()
}
