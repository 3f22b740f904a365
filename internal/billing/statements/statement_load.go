package statements

import (
	"context"
	"fmt"

	"github.com/headroom/headroom/internal/billing/statements/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/postgres"
	"github.com/headroom/headroom/internal/usage"
)

// Load returns those of the given statements that exist, with their lines, in
// the order of ids, which must not repeat. It checks no permission.
func Load(ctx context.Context, db change.DB, ids []int64) ([]Statement, error) {
	rows, err := store.New(db).StatementLoad(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("load statements: %w", err)
	}
	lines, err := store.New(db).LineLoad(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("load the lines of statements: %w", err)
	}
	loaded, byID := make([]Statement, len(rows)), make(map[int64]*Statement, len(rows))
	for i := range rows {
		loaded[i], byID[rows[i].ID] = statementOf(&rows[i]), &loaded[i]
	}
	for _, l := range lines {
		// A statement that froze between the two queries has no row.
		if statement := byID[l.StatementID]; statement != nil {
			statement.Lines = append(statement.Lines, Line{
				Position: l.Position, Kind: LineKind(l.Kind), Description: l.Description, From: l.CoversFrom, To: l.CoversTo,
				Quantity: l.Quantity, Price: postgres.NullIfZero(l.Price), Amount: l.Amount, GrantID: l.GrantID, AdjustmentID: l.AdjustmentID,
			})
		}
	}
	return loaded, nil
}

func statementOf(r *store.StatementLoadRow) Statement {
	classes := usage.Classes{Included: r.Included, Granted: r.Granted, Overage: r.Overage, Unbilled: r.Unbilled}
	return Statement{
		ID: r.ID, Number: r.ID, Kind: Kind(r.Kind), AccountID: r.AccountID, Account: r.Account, AccountName: r.AccountName,
		PlanID: r.PlanID, Plan: r.Plan, PlanName: r.PlanName, PeriodStart: r.PeriodStart, PeriodEnd: r.PeriodEnd,
		TimeZone: r.TimeZone, Month: r.Month, FrozenAt: r.FrozenAt, Requests: r.Requests, Units: classes.Units(), Classes: classes,
		Amounts: Amounts{
			Currency: r.Currency, BaseAmount: r.BaseAmount, GrantsAmount: r.GrantsAmount, OverageAmount: r.OverageAmount,
			AdjustmentsAmount: r.AdjustmentsAmount, TotalAmount: r.TotalAmount,
		},
		PreviousTotal: postgres.NullIfZero(r.PreviousTotal), BigChange: r.BigChange, Lines: make([]Line, 0, r.LineCount),
	}
}
