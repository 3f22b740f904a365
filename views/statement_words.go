package views

import (
	"fmt"
	"math/big"
	"time"

	"github.com/headroom/headroom/internal/billing/statements"
)

// StatementsPath is the address of the statements in the console.
const StatementsPath = "/billing/statements"

// AdjustmentsPath is the address of an account's adjustments in the console, or of all for no slug.
func AdjustmentsPath(slug string) string { return withQuery(toAdjustments.Href, "account", slug) }

// lineQuantity says what a line's price is multiplied by.
func lineQuantity(l statements.Line) string {
	quantity, ok := new(big.Rat).SetString(l.Quantity)
	switch {
	case !ok || l.Kind == statements.Credit || l.Kind == statements.Debit || l.Kind == statements.Grant:
		return ""
	case l.Kind != statements.Base:
		return count(quantity.Num().Int64(), "unit")
	case l.Quantity == "1":
		return "1 month"
	default:
		return l.Quantity + " months"
	}
}

// monthVerdict answers whether a month can be closed.
func monthVerdict(m statements.MonthEnd) string {
	switch left := m.Open + m.Waiting + m.Earlier; {
	case left == 0 && m.Frozen == 0:
		return "No account has a period that starts in this month."
	case left == 0:
		return "All are frozen. Whatever comes late goes on a later statement."
	case m.Earlier > 0:
		return fmt.Sprintf("Not ready to close: %s still to freeze here, and %s in earlier months.",
			count(m.Open+m.Waiting, "period"), Number(m.Earlier))
	default:
		return "Not ready to close: " + count(left, "period") + " still to freeze."
	}
}

// monthConcern is something on the month-end page that deserves a look.
type monthConcern struct {
	tone        tone
	title, text string
	to          link
}

func monthConcerns(p MonthEndPage) (concerns []monthConcern) {
	for _, held := range p.HeldUp {
		concerns = append(concerns, monthConcern{
			bad, held.AccountName + " could not be frozen",
			"Failing since " + When(held.Since, time.UTC) + ", and tried again every few minutes. The server's log has the cause.",
			link{"Open account", AccountPath(held.Account)},
		})
	}
	if p.Exports.Failing > 0 {
		concerns = append(concerns, monthConcern{
			bad, count(p.Exports.Failing, "statement") + " not taken by Stripe",
			"Some lines are on no invoice until this is put right.", link{"See why", withQuery(ExportsPath, "month", p.Month) + "#failing"},
		})
	}
	only := func(reason string) link {
		return link{"Show them", withQuery(StatementsPath, "month", p.Month, "only", reason)}
	}
	if p.BigChanges > 0 {
		concerns = append(concerns, monthConcern{
			warn, count(p.BigChanges, "statement") + " with a big change",
			"The total is up or down by half or more from the period before.", only(statements.OnlyBigChanges),
		})
	}
	if p.WithUnbilled > 0 {
		concerns = append(concerns, monthConcern{
			warn, count(p.WithUnbilled, "statement") + " with unbilled units",
			"These units got past a hard limit, and were not charged for.", only(statements.OnlyUnbilled),
		})
	}
	if p.WaitingAdjustments > 0 {
		concerns = append(concerns, monthConcern{
			info, count(p.WaitingAdjustments, "adjustment") + " waiting",
			"Each goes on its account's next statement, and is in no total yet.", link{"Show them", toAdjustments.Href + "?waiting=on"},
		})
	}
	return concerns
}
