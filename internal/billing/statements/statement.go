package statements

import (
	"errors"
	"fmt"
	"time"

	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/usage"
)

// Kind is what a statement is of.
type Kind string

// The kinds of statement.
const (
	// OfPeriod states one period, and the adjustments that were waiting.
	OfPeriod Kind = "period"
	// OfAdjustments carries the adjustments of an account that has had its last period.
	OfAdjustments Kind = "adjustments"
)

// Statement is a frozen record of usage and charges. It holds nothing that the
// account's partner may not see.
type Statement struct {
	ID          int64  `json:"id,string"`
	Number      int64  `json:"number" doc:"The same as id. Numbers start at 1 and have no gaps."`
	Kind        Kind   `json:"kind" enum:"period,adjustments"`
	AccountID   int64  `json:"account_id,string"`
	Account     string `json:"account" doc:"The account's slug."`
	AccountName string `json:"account_name" doc:"As it was at the freeze."`
	PlanID      int64  `json:"-"`
	Plan        string `json:"plan" doc:"The slug of the period's last plan."`
	PlanName    string `json:"plan_name"`
	// A statement of adjustments spans the periods that they name.
	PeriodStart time.Time `json:"period_start"`
	PeriodEnd   time.Time `json:"period_end"`
	TimeZone    string    `json:"time_zone"`
	Month       string    `json:"month" doc:"Such as 2027-03: the month in which the period starts in time_zone, or in which a statement of adjustments was frozen."`
	FrozenAt    time.Time `json:"frozen_at"`
	// Requests and the units are the period's own: those of late usage are in its adjustment.
	Requests int64 `json:"requests"`
	Units    int64 `json:"units"`
	usage.Classes
	Amounts
	PreviousTotal *string `json:"previous_total" doc:"The total of the account's period before, if that has a statement."`
	BigChange     bool    `json:"big_change" doc:"The total differs from previous_total by half of that or more."`
	Lines         []Line  `json:"lines"`
}

// Amounts are sums of lines. Each is a decimal with exactly the currency's decimals.
type Amounts struct {
	Currency          string `json:"currency" doc:"Empty for an account that has never had a price."`
	BaseAmount        string `json:"base_amount"`
	GrantsAmount      string `json:"grants_amount"`
	OverageAmount     string `json:"overage_amount"`
	AdjustmentsAmount string `json:"adjustments_amount"`
	TotalAmount       string `json:"total_amount"`
}

// Add adds the parts of other, which is in the same currency, to those of a and to its total.
func (a *Amounts) Add(other Amounts) error {
	return errors.Join(
		billing.AddTo(a.Currency, &a.BaseAmount, other.BaseAmount),
		billing.AddTo(a.Currency, &a.GrantsAmount, other.GrantsAmount),
		billing.AddTo(a.Currency, &a.OverageAmount, other.OverageAmount),
		billing.AddTo(a.Currency, &a.AdjustmentsAmount, other.AdjustmentsAmount),
		billing.AddTo(a.Currency, &a.TotalAmount, other.BaseAmount, other.GrantsAmount, other.OverageAmount, other.AdjustmentsAmount),
	)
}

// LineKind is what a line charges for. The last three are also the kinds of adjustment.
type LineKind string

// The kinds of line.
const (
	Base      LineKind = "base"
	Grant     LineKind = "grant"
	Overage   LineKind = "overage"
	LateUsage LineKind = "late_usage"
	Credit    LineKind = "credit"
	Debit     LineKind = "debit"
)

var lineLabels = map[LineKind]string{
	Base: "Base price", Grant: "Grant", Overage: "Overage", LateUsage: "Late usage", Credit: "Credit", Debit: "Debit",
}

// Label names the kind for people.
func (k LineKind) Label() string { return lineLabels[k] }

// Line is one charge or credit of a statement.
type Line struct {
	Position    int32    `json:"position" doc:"Counts from 1."`
	Kind        LineKind `json:"kind" enum:"base,grant,overage,late_usage,credit,debit"`
	Description string   `json:"description"`
	// From and To are the time on the plan for a base price, and otherwise the
	// period that the line is for.
	From         time.Time `json:"from"`
	To           time.Time `json:"to"`
	Quantity     string    `json:"quantity" doc:"Units for overage and late usage; the share of a month, to 9 decimals, for a base price; otherwise 1."`
	Price        *string   `json:"price" doc:"For one of quantity. Null for an adjustment."`
	Amount       string    `json:"amount" doc:"Rounded half up, once. Negative for a credit."`
	GrantID      *int64    `json:"grant_id,string"`
	AdjustmentID *int64    `json:"adjustment_id,string"`
}

// Reference writes a statement's number as people quote it, such as S-000042.
func Reference(number int64) string { return fmt.Sprintf("S-%06d", number) }
