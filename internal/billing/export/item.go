package export

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/billing/statements"
)

// Invoicer is the part of Stripe that statements go to. Its errors are shown to
// staff and logged, so they must not hold its key.
type Invoicer interface {
	// Tags returns the tags of the customer's items that were created since a
	// time, invoiced or not. A customer that does not exist has none.
	Tags(ctx context.Context, customer string, since time.Time) ([]string, error)
	// Create creates an item. Repeated within a day, it creates no second one.
	Create(ctx context.Context, customer string, item Item) error
}

// RefusedError is a failure that waiting will not mend.
type RefusedError struct{ Reason string }

func (e *RefusedError) Error() string { return e.Reason }

// Item is one line of a statement as an invoice item.
type Item struct {
	// Tag is the line's name in Stripe, among those of all installations.
	Tag         string
	Description string
	Currency    string
	// Amount is in Stripe's minor units, and negative for a credit.
	Amount   int64
	From, To time.Time

	position int32
	// since is the earliest that any statement can have had the line.
	since time.Time
}

// Stripe's minor units are not always ISO 4217's: ISK and UGX have two decimals
// there, and MGA has none.
var (
	noDecimals    = []string{"BIF", "CLP", "DJF", "GNF", "JPY", "KMF", "KRW", "MGA", "PYG", "RWF", "VND", "VUV", "XAF", "XOF", "XPF"}
	threeDecimals = []string{"BHD", "JOD", "KWD", "OMR", "TND"}
)

// minorUnits never rounds, so that Stripe's total is the statement's.
func minorUnits(amount, currency string) (int64, error) {
	perMajor := int64(100)
	if slices.Contains(noDecimals, currency) {
		perMajor = 1
	} else if slices.Contains(threeDecimals, currency) {
		perMajor = 1000
	}
	minor, ok := new(big.Rat).SetString(amount)
	if !ok || !minor.Mul(minor, big.NewRat(perMajor, 1)).IsInt() || !minor.Num().IsInt64() {
		return 0, &RefusedError{fmt.Sprintf("Stripe has no exact amount for %s %s. Invoice this statement by hand, and mark it as sent.", amount, currency)}
	}
	return minor.Num().Int64(), nil
}

// itemsOf leaves out lines of 0, and fails before anything is sent if one line
// cannot be. A tag holds no statement's number, which a restore may change.
// adjusted holds when each of the statement's adjustments was made.
func itemsOf(install string, statement *statements.Statement, adjusted map[int64]time.Time) ([]Item, error) {
	var items []Item
	reference, seen := statements.Reference(statement.Number), map[statements.LineKind]int{}
	for _, l := range statement.Lines {
		amount, err := minorUnits(l.Amount, statement.Currency)
		if err != nil {
			return nil, err
		}
		seen[l.Kind]++
		name, since := fmt.Sprintf("%d/%s-%d", statement.PeriodStart.Unix(), l.Kind, seen[l.Kind]), statement.PeriodEnd
		if l.AdjustmentID != nil {
			since = adjusted[*l.AdjustmentID]
			name = fmt.Sprintf("%d/adjustment-%d", since.UnixMilli(), *l.AdjustmentID)
		}
		if amount != 0 {
			items = append(items, Item{
				Tag: fmt.Sprintf("%s/%d/%s", install, statement.AccountID, name), Description: fmt.Sprintf("%s (%s)", l.Description, reference),
				Currency: statement.Currency, Amount: amount, From: l.From, To: l.To, position: l.Position, since: since,
			})
		}
	}
	return items, nil
}
