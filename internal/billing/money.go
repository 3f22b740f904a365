package billing

import (
	"cmp"
	"fmt"
	"math/big"
	"strings"

	"github.com/bojanz/currency"
)

// Amounts are worked out as exact fractions, since a prorated price is no
// finite decimal, and are kept as decimal strings.

// MinorDigits returns the decimals of a currency, and 2 for none.
func MinorDigits(code string) int {
	if digits, ok := currency.GetDigits(code); ok {
		return int(digits)
	}
	return 2
}

// charge returns price × quantity, rounded half up to the currency's minor unit.
func charge(price string, quantity *big.Rat, code string) (string, error) {
	amount, ok := new(big.Rat).SetString(price)
	if !ok {
		return "", fmt.Errorf("the price %q is no decimal", price)
	}
	// The sum turns the "-0.00" of a tiny credit into "0.00".
	return SumIn(code, amount.Mul(amount, quantity).FloatString(MinorDigits(code))), nil
}

// SumIn adds amounts that need no rounding, and writes the sum with exactly the
// currency's decimals. An empty amount is zero. Amounts come from this package,
// from numeric columns or from checked input, so any other text is a bug, and
// panics rather than being billed as nothing.
func SumIn(code string, amounts ...string) string {
	var total, term big.Rat
	for _, amount := range amounts {
		if _, ok := term.SetString(cmp.Or(amount, "0")); !ok {
			panic(fmt.Sprintf("billing: the amount %q is no decimal", amount))
		}
		total.Add(&total, &term)
	}
	return total.FloatString(MinorDigits(code))
}

// Negate returns an amount with the other sign.
func Negate(amount string) string {
	if positive, negative := strings.CutPrefix(amount, "-"); negative || amount == "" {
		return positive
	}
	return "-" + amount
}

// Equal reports whether two amounts are the same number. What is no number equals nothing.
func Equal(a, b string) bool {
	x, xOK := new(big.Rat).SetString(a)
	y, yOK := new(big.Rat).SetString(b)
	return xOK && yOK && x.Cmp(y) == 0
}

// Amounts is what is owed, by kind of line. Each is a decimal with exactly the
// currency's decimals.
type Amounts struct {
	// Currency is empty for an account that has never had a price.
	Currency      string `json:"currency"`
	BaseAmount    string `json:"base_amount"`
	GrantsAmount  string `json:"grants_amount"`
	OverageAmount string `json:"overage_amount"`
	TotalAmount   string `json:"total_amount"`
}

// add adds amounts of the same currency.
func (a *Amounts) add(other Amounts) {
	a.BaseAmount = SumIn(a.Currency, a.BaseAmount, other.BaseAmount)
	a.GrantsAmount = SumIn(a.Currency, a.GrantsAmount, other.GrantsAmount)
	a.OverageAmount = SumIn(a.Currency, a.OverageAmount, other.OverageAmount)
	a.TotalAmount = SumIn(a.Currency, a.BaseAmount, a.GrantsAmount, a.OverageAmount)
}
