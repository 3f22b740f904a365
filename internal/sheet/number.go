package sheet

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/headroom/headroom/internal/typed"
)

var (
	// Three zeros alone could be thousands, so they are not taken for decimals.
	zeroDecimals = regexp.MustCompile(`^(.*\d)([.,])(00?|0{4,})$`)
	pointGroups  = regexp.MustCompile(`^[1-9]\d{0,2}(\.\d{3})+$`)
	exponent     = regexp.MustCompile(`^(\d)(?:[.,](\d+))?[eE]\+?(\d{1,3})$`)
	// A spreadsheet keeps 15 digits of a number, and turns the rest into zeros.
	cutDigits = regexp.MustCompile(`^\d{15}0{3,}$`)
)

// Mangled reports whether a cell looks like a long string of digits that a
// spreadsheet took for a number, and rounded.
func Mangled(text string) bool { return exponent.MatchString(text) || cutDigits.MatchString(text) }

// parseWhole reads what a form does, and what a cell's number format makes of it.
func parseWhole(text string) (int64, error) {
	text = strings.TrimPrefix(text, "+")
	if parts := exponent.FindStringSubmatch(text); parts != nil {
		return parseExponent(parts[1], parts[2], parts[3])
	}
	if parts := zeroDecimals.FindStringSubmatch(text); parts != nil && !strings.Contains(parts[1], parts[2]) {
		// Before a decimal comma, points can only mark thousands.
		if text = parts[1]; pointGroups.MatchString(text) {
			text = strings.ReplaceAll(text, ".", "")
		}
	}
	return typed.Whole(text)
}

// parseExponent takes a round number such as 1.5E+06, or one with all its
// digits. Any other is what is left of a longer number.
func parseExponent(first, decimals, power string) (int64, error) {
	places, _ := strconv.Atoi(power)
	significant := strings.TrimRight(decimals, "0")
	switch {
	case len(significant) > places:
		return 0, errors.New("must be a whole number")
	case len(significant) > 1 && len(decimals) < places:
		return 0, errors.New("has lost digits to the spreadsheet's rounding. Format the column as Number, and save the file again")
	}
	return typed.Whole(first + significant + strings.Repeat("0", places-len(significant)))
}
