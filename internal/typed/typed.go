// Package typed reads numbers and times as people type them, in a form or in a
// spreadsheet's cell. Its errors read on from the name of the field.
package typed

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// TimeLayout is what a datetime-local input sends.
const TimeLayout = "2006-01-02T15:04"

var (
	// groupMarks are the thousands separators that never mark decimals.
	groupMarks = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "_", " ", "'", " ", "’", " ")

	wholeNumber = regexp.MustCompile(`^(\d+|[1-9]\d{0,2}(( \d{3})+|(,\d{2})*(,\d{3})+|(\.\d{3}){2,}))$`)
	oneGroup    = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
	fraction    = regexp.MustCompile(`^\d[\d ,.]*[.,]\d+$`)
	notDigit    = regexp.MustCompile(`\D`)
)

// Whole reads a number of 0 or more, with or without thousands separators.
func Whole(text string) (int64, error) {
	text = groupMarks.Replace(text)
	switch {
	case wholeNumber.MatchString(text):
		n, err := strconv.ParseInt(notDigit.ReplaceAllString(text, ""), 10, 64)
		if err != nil {
			return 0, errors.New("is too large")
		}
		return n, nil
	case oneGroup.MatchString(text):
		return 0, fmt.Errorf("is ambiguous: the point could mark thousands or decimals. For thousands, write %s", strings.Replace(text, ".", ",", 1))
	case strings.HasPrefix(text, "-"):
		return 0, errors.New("must not be negative")
	case fraction.MatchString(text):
		return 0, errors.New("must be a whole number: no decimals, and separators only between groups of three digits")
	default:
		return 0, errors.New("must be a whole number in digits, such as 25,000")
	}
}

// Decimal reads a number of 0 or more with a decimal point, and returns
// it without separators and with all its digits.
func Decimal(text string) (string, error) {
	text = groupMarks.Replace(text)
	if strings.HasPrefix(text, ".") {
		text = "0" + text
	}
	whole, decimals, hasPoint := strings.Cut(text, ".")
	switch {
	case !hasPoint && oneGroup.MatchString(text):
		return "", fmt.Errorf("is ambiguous: the comma could mark thousands or decimals. Write %s or %s",
			strings.Replace(text, ",", "", 1), strings.Replace(text, ",", ".", 1))
	case wholeNumber.MatchString(whole) && !hasPoint:
		return notDigit.ReplaceAllString(whole, ""), nil
	case wholeNumber.MatchString(whole) && decimals != "" && !notDigit.MatchString(decimals):
		return notDigit.ReplaceAllString(whole, "") + "." + decimals, nil
	case strings.HasPrefix(text, "-"):
		return "", errors.New("must not be negative")
	case fraction.MatchString(text):
		return "", errors.New("must have one point before its decimals, such as 1,499.50")
	default:
		return "", errors.New("must be a number without a symbol or unit, such as 1,499.50")
	}
}

// Time reads a wall-clock time in zone. A date alone is the day's start.
func Time(text string, zone *time.Location) (time.Time, error) {
	text = strings.Replace(text, " ", "T", 1)
	for _, layout := range []string{TimeLayout, TimeLayout + ":05", time.DateOnly} {
		wall, err := time.Parse(layout, text)
		if err != nil {
			continue
		}
		return InZone(wall, zone)
	}
	return time.Time{}, errors.New("must be a date and time, such as 2027-03-31 18:00")
}

// InZone returns when the zone's clocks read what wall reads.
func InZone(wall time.Time, zone *time.Location) (time.Time, error) {
	t := time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), 0, zone)
	if t.Format(time.DateTime) != wall.Format(time.DateTime) {
		return time.Time{}, fmt.Errorf("does not exist in %s: the clocks go forward then", zone)
	}
	return t.UTC(), nil
}
