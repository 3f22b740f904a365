package billing

import (
	"cmp"
	"errors"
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
	return SumIn(code, amount.Mul(amount, quantity).FloatString(MinorDigits(code)))
}

// SumIn adds amounts that need no rounding, and writes the sum with exactly the
// currency's decimals. An empty amount is zero, and any other text that is no
// number is an error, so that it is never billed as nothing.
func SumIn(code string, amounts ...string) (string, error) {
	var total, term big.Rat
	for _, amount := range amounts {
		if _, ok := term.SetString(cmp.Or(amount, "0")); !ok {
			return "", fmt.Errorf("the amount %q is no decimal", amount)
		}
		total.Add(&total, &term)
	}
	return total.FloatString(MinorDigits(code)), nil
}

// AddTo is SumIn for a running total.
func AddTo(code string, total *string, amounts ...string) (err error) {
	*total, err = SumIn(code, append([]string{*total}, amounts...)...)
	return err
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
func (a *Amounts) add(other Amounts) error {
	return errors.Join(
		AddTo(a.Currency, &a.BaseAmount, other.BaseAmount),
		AddTo(a.Currency, &a.GrantsAmount, other.GrantsAmount),
		AddTo(a.Currency, &a.OverageAmount, other.OverageAmount),
		AddTo(a.Currency, &a.TotalAmount, other.BaseAmount, other.GrantsAmount, other.OverageAmount),
	)
}

// Sum adds amounts that are all in one currency.
func Sum(all ...Amounts) (total Amounts, err error) {
	for _, amounts := range all {
		total.Currency = cmp.Or(amounts.Currency, total.Currency)
		if err := total.add(amounts); err != nil {
			return Amounts{}, err
		}
	}
	return total, nil
}
