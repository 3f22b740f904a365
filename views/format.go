package views

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bojanz/currency"
	"github.com/dustin/go-humanize"
)

// Number writes n with thousands separators.
func Number(n int64) string { return humanize.Comma(n) }

// count writes n of a noun whose plural ends in s.
func count(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Number(n) + " " + noun + "s"
}

// short writes an axis label such as 250k or 1.5M.
func short(n int64) string {
	value, suffix := float64(n), ""
	for _, next := range []string{"k", "M", "B", "T"} {
		if value < 1000 {
			break
		}
		value, suffix = value/1000, next
	}
	return strconv.FormatFloat(value, 'f', -1, 32) + suffix
}

// share is part over whole. An allowance of nothing counts as spent.
func share(part, whole int64) float64 {
	if whole == 0 {
		return 1
	}
	return float64(part) / float64(whole)
}

// percent rounds down, so that 100% always means that nothing is left.
func percent(part, whole int64) string {
	if whole == 0 {
		return "100%"
	}
	return Number(part/whole*100+part%whole*100/whole) + "%"
}

// percentage writes a fraction as an SVG length.
func percentage(fraction float64) string { return fmt.Sprintf("%.2f%%", 100*fraction) }

// price writes a decimal amount of a currency, and drops none of its digits.
// The currency package's formatter fails on the smallest unit prices.
func price(amount, code string) string {
	if positive, negative := strings.CutPrefix(amount, "-"); negative {
		return "\u2212" + price(positive, code)
	}
	whole, decimals, _ := strings.Cut(amount, ".")
	if n, ok := new(big.Int).SetString(whole, 10); ok {
		whole = humanize.BigComma(n)
	}
	digits, _ := currency.GetDigits(code)
	decimals = strings.TrimRight(decimals, "0")
	if decimals += strings.Repeat("0", max(int(digits)-len(decimals), 0)); decimals != "" {
		whole += "." + decimals
	}
	symbol, _ := currency.GetSymbol(code, currency.NewLocale("en"))
	if last, _ := utf8.DecodeLastRuneInString(symbol); unicode.IsLetter(last) {
		symbol += "\u00a0"
	}
	return symbol + whole
}

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// sentence gives text a capital and a full stop.
func sentence(text string) string { return strings.TrimSuffix(capital(text), ".") + "." }

// amount writes what is owed. An account that has never had a price owes nothing.
func amount(number, code string) string {
	if code == "" {
		return "–"
	}
	return price(number, code)
}

// rounded writes an estimate with no more than three digits that mean something.
func rounded(n int64) string {
	step := int64(1)
	for n/step >= 1000 {
		step *= 10
	}
	return Number((n + step/2) / step * step)
}

func about(n int64) string { return "about " + rounded(n) }
