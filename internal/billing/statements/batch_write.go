package statements

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/billing/statements/store"
)

var (
	statementColumns = []string{
		"id", "kind", "account_id", "account_name", "plan_id", "plan_name", "period_start", "period_end", "time_zone", "month",
		"frozen_at", "requests", "included", "granted", "overage", "unbilled", "currency",
		"base_amount", "grants_amount", "overage_amount", "adjustments_amount", "total_amount", "previous_total", "line_count",
	}
	lineColumns = []string{
		"statement_id", "position", "kind", "description", "covers_from", "covers_to", "quantity", "price", "amount",
		"grant_id", "adjustment_id",
	}
)

// write numbers the drafts, stores them and calls the hooks.
func (b *batch) write(ctx context.Context, drafts []Statement) error {
	queries := store.New(b.tx)
	last, err := queries.StatementLastID(ctx)
	if err != nil {
		return err
	}
	var (
		ids, accountIDs []int64
		rows, lines     [][]any
	)
	for i := range drafts {
		s, id := &drafts[i], last+1+int64(i)
		ids, accountIDs = append(ids, id), append(accountIDs, s.AccountID)
		rows = append(rows, []any{
			id, string(s.Kind), s.AccountID, s.AccountName, s.PlanID, s.PlanName, s.PeriodStart, s.PeriodEnd, s.TimeZone, s.Month,
			b.tx.Now, s.Requests, s.Included, s.Granted, s.Overage, s.Unbilled, s.Currency,
			s.BaseAmount, s.GrantsAmount, s.OverageAmount, s.AdjustmentsAmount, s.TotalAmount, s.PreviousTotal, len(s.Lines),
		})
		for n, l := range s.Lines {
			lines = append(lines, []any{
				id, n + 1, string(l.Kind), l.Description, l.From, l.To, l.Quantity, l.Price, l.Amount, l.GrantID, l.AdjustmentID,
			})
		}
	}
	if _, err := b.tx.CopyFrom(ctx, pgx.Identifier{"statements"}, statementColumns, pgx.CopyFromRows(rows)); err != nil {
		return err
	}
	// A check of the lines that was planned while there were few statements would
	// scan all of them for each line.
	if _, err := b.tx.Exec(ctx, "DISCARD PLANS"); err != nil {
		return err
	}
	if _, err := b.tx.CopyFrom(ctx, pgx.Identifier{"statement_lines"}, lineColumns, pgx.CopyFromRows(lines)); err != nil {
		return err
	}
	if err := queries.WaitingDelete(ctx, accountIDs); err != nil {
		return err
	}
	if err := queries.TotalsAdd(ctx, last); err != nil {
		return err
	}
	return b.announce(ctx, ids)
}

// announce reads the statements back, so that hooks see what every reader will.
func (b *batch) announce(ctx context.Context, ids []int64) error {
	frozen, err := Load(ctx, b.tx, ids)
	if err != nil {
		return err
	}
	for _, hook := range b.hooks {
		if err := hook(ctx, b.tx, frozen); err != nil {
			return err
		}
	}
	return nil
}
