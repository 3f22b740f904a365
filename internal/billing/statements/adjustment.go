package statements

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing/statements/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/paging"
	"github.com/headroom/headroom/internal/period"
	"github.com/headroom/headroom/internal/postgres"
	"github.com/headroom/headroom/internal/usage"
)

// Adjustment corrects one period, on a later statement. It never changes.
type Adjustment struct {
	ID          int64     `json:"id,string"`
	Kind        LineKind  `json:"kind" enum:"late_usage,credit,debit"`
	AccountID   int64     `json:"account_id,string"`
	Account     string    `json:"account" doc:"The account's slug."`
	AccountName string    `json:"account_name"`
	PeriodStart time.Time `json:"period_start"`
	PeriodEnd   time.Time `json:"period_end"`
	TimeZone    string    `json:"time_zone"`
	// Only late usage has units. They are negative where some were given back.
	Units int64 `json:"units"`
	usage.Classes
	Currency string `json:"currency"`
	Amount   string `json:"amount" doc:"Negative for a credit."`
	Reason   string `json:"reason" doc:"Empty for late usage."`
	// A partner is not told the author.
	AuthorID    *int64    `json:"author_id,string"`
	AuthorName  string    `json:"-"`
	CreatedAt   time.Time `json:"created_at"`
	StatementID *int64    `json:"statement_id,string" doc:"The statement that carries it; null while it waits for one."`
}

func newAdjustment(kind LineKind, account *accounts.Account, p period.Period, currency string) Adjustment {
	return Adjustment{
		Kind: kind, AccountID: account.ID, Account: account.Slug, AccountName: account.Name, Currency: currency,
		PeriodStart: p.Start, PeriodEnd: p.End, TimeZone: account.Calendar.Zone(p.Start).String(),
	}
}

// Summary is the reason of a credit or debit, or the units of late usage.
func (a *Adjustment) Summary() string {
	if a.Kind != LateUsage {
		return a.Reason
	}
	var parts []string
	for _, class := range []struct {
		name  string
		units int64
	}{{"included", a.Included}, {"granted", a.Granted}, {"overage", a.Overage}, {"unbilled", a.Unbilled}} {
		if class.units != 0 {
			parts = append(parts, humanize.Comma(class.units)+" "+class.name)
		}
	}
	if len(parts) == 0 {
		return "the same units at another price"
	}
	return strings.Join(parts, ", ") + " units"
}

// AdjustmentFilter picks adjustments. The zero value picks all.
type AdjustmentFilter struct {
	// Account is a slug. A partner must give one.
	Account string
	// PeriodStart, if set, keeps those that name the period that starts then.
	PeriodStart *time.Time
	// Waiting keeps those that are on no statement yet.
	Waiting bool
}

// Adjustments returns a page of adjustments, the newest first, and the next
// page's cursor or "". A limit of 0 means the default.
func (s *Service) Adjustments(ctx context.Context, actor access.Actor, filter AdjustmentFilter, after string, limit int) (page []Adjustment, next string, err error) {
	params := store.AdjustmentFindParams{PeriodStart: filter.PeriodStart, Waiting: filter.Waiting}
	accountID, err := s.readable(ctx, actor, filter.Account)
	if err != nil {
		return nil, "", err
	}
	if accountID != 0 {
		params.AccountIds = []int64{accountID}
	}
	if params.Below, limit, err = checkPage(after, limit); err != nil {
		return nil, "", err
	}
	params.Most = int64(limit) + 1
	page, err = findAdjustments(ctx, s.store.DB(ctx), params)
	page, next = paging.CutByID(page, limit, func(a Adjustment) int64 { return a.ID })
	if !actor.Can(access.Read) {
		for i := range page {
			page[i].AuthorID, page[i].AuthorName = nil, ""
		}
	}
	return page, next, err
}

func findAdjustments(ctx context.Context, db change.DB, params store.AdjustmentFindParams) ([]Adjustment, error) {
	rows, err := store.New(postgres.PlanAfresh(db)).AdjustmentFind(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("find adjustments: %w", err)
	}
	found := make([]Adjustment, len(rows))
	for i, r := range rows {
		classes := usage.Classes{Included: r.Included, Granted: r.Granted, Overage: r.Overage, Unbilled: r.Unbilled}
		found[i] = Adjustment{
			ID: r.ID, Kind: LineKind(r.Kind), AccountID: r.AccountID, Account: r.Account, AccountName: r.AccountName,
			PeriodStart: r.PeriodStart, PeriodEnd: r.PeriodEnd, TimeZone: r.TimeZone, Units: classes.Units(), Classes: classes,
			Currency: r.Currency, Amount: r.Amount, Reason: r.Reason, AuthorID: r.AuthorID, AuthorName: r.AuthorName,
			CreatedAt: r.CreatedAt, StatementID: postgres.NullIfZero(r.StatementID),
		}
	}
	return found, nil
}

// insertAdjustments stores adjustments of accounts that are locked, and sets their ids and times.
func insertAdjustments(ctx context.Context, tx *change.Tx, all []Adjustment) error {
	if len(all) == 0 {
		return nil
	}
	columns := []string{
		"id", "kind", "account_id", "period_start", "period_end", "time_zone", "included", "granted", "overage", "unbilled",
		"currency", "amount", "reason", "author_id", "created_at",
	}
	var waiting store.WaitingAddParams
	err := tx.InsertMany(ctx, "adjustments", columns, len(all), func(i int, id int64) []any {
		a := &all[i]
		a.ID, a.CreatedAt = id, tx.Now
		waiting.Accounts, waiting.Ids = append(waiting.Accounts, a.AccountID), append(waiting.Ids, id)
		return []any{
			id, string(a.Kind), a.AccountID, a.PeriodStart, a.PeriodEnd, a.TimeZone, a.Included, a.Granted, a.Overage, a.Unbilled,
			a.Currency, a.Amount, a.Reason, a.AuthorID, a.CreatedAt,
		}
	})
	if err == nil {
		err = store.New(tx).WaitingAdd(ctx, waiting)
	}
	if err != nil {
		return fmt.Errorf("write adjustments: %w", err)
	}
	return nil
}
