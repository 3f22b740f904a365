package views

import (
	"fmt"
	"math/big"
	"path"
	"strconv"
	"strings"
	"time"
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

// span writes a number of seconds in the largest unit that divides it.
func span(seconds int64) string {
	for _, unit := range []struct {
		name    string
		seconds int64
	}{{"day", 86400}, {"hour", 3600}, {"minute", 60}} {
		if seconds >= unit.seconds && seconds%unit.seconds == 0 {
			return count(seconds/unit.seconds, unit.name)
		}
	}
	return count(seconds, "second")
}

// per writes the window of a rate: "per hour", "per 10 seconds".
func per(seconds int64) string { return "per " + strings.TrimPrefix(span(seconds), "1 ") }

// remaining writes roughly how long a wait is.
func remaining(d time.Duration) string {
	switch {
	case d >= 48*time.Hour:
		return count(int64(d.Round(24*time.Hour).Hours())/24, "day")
	case d >= 2*time.Hour:
		return count(int64(d.Round(time.Hour).Hours()), "hour")
	default:
		return count(max(int64(d.Minutes()), 1), "minute")
	}
}

// place names a time zone as people do: Berlin, New York, UTC.
func place(zone *time.Location) string {
	// The sign in Etc/GMT+5 is the opposite of the one in GMT+5.
	if strings.HasPrefix(zone.String(), "Etc/GMT") {
		return zone.String()
	}
	return strings.ReplaceAll(path.Base(zone.String()), "_", " ")
}

// When writes a time with its zone.
func When(t time.Time, zone *time.Location) string {
	return t.In(zone).Format("2\u00a0Jan\u00a02006, 15:04") + "\u00a0(" + place(zone) + ")"
}

func date(t time.Time, zone *time.Location) string { return t.In(zone).Format("2\u00a0Jan\u00a02006") }

func day(t time.Time, zone *time.Location) string { return t.In(zone).Format("2\u00a0Jan") }

// sentence gives text a capital and a full stop.
func sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(text[size:], ".") + "."
}

func id(n int64) string { return strconv.FormatInt(n, 10) }
