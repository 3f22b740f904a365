package sheet

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/typed"
)

var (
	// clock is a time of day at the end of a cell, with its offset if it has one.
	clock      = regexp.MustCompile(`(?:,? |T)(\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AP]M)?) ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$`)
	yearLast   = regexp.MustCompile(`^(\d\d?)[/-](\d\d?)[/-](\d{4})$`)
	shortYear  = regexp.MustCompile(`^\d\d?[/.-]\d\d?[/.-]\d\d$`)
	daySerial  = regexp.MustCompile(`^\d{5}([.,]\d+)?$`)
	errNotDate = errors.New("must be a date such as 2027-01-31, or a time such as 2027-01-31 18:00")

	dateLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2.1.2006", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06",
		"Jan 2 2006", "January 2 2006", "Monday January 2 2006", "Monday 2 January 2006", "Mon 2 Jan 2006",
	}
	clockLayouts  = []string{"15:04", "15:04:05", "3:04PM", "3:04:05PM"}
	offsetLayouts = []string{"Z07:00", "Z0700", "Z07", "MST"}
)

func parseTime(text string, zone *time.Location) (time.Time, error) {
	text = strings.ToUpper(text)
	timeOfDay, offset := "0:00", ""
	if parts := clock.FindStringSubmatch(text); parts != nil {
		text, timeOfDay, offset = strings.TrimSuffix(text, parts[0]), strings.ReplaceAll(parts[1], " ", ""), parts[2]
	}
	day, err := parseDate(text)
	if err != nil {
		return day, err
	}
	at, err := parseAny(clockLayouts, timeOfDay)
	if err != nil {
		return at, err
	}
	if offset != "" {
		shifted, err := parseAny(offsetLayouts, offset)
		if err != nil {
			return shifted, err
		}
		_, seconds := shifted.Zone()
		zone = time.FixedZone(offset, seconds)
	}
	return typed.InZone(time.Date(day.Year(), day.Month(), day.Day(), at.Hour(), at.Minute(), at.Second(), 0, time.UTC), zone)
}

func parseDate(text string) (time.Time, error) {
	switch {
	case shortYear.MatchString(text):
		return time.Time{}, errors.New("is ambiguous: any of its parts could be the year. Write it as 2027-01-31")
	case daySerial.MatchString(text):
		return time.Time{}, errors.New("is a spreadsheet's number for a day. Format the column as yyyy-mm-dd, and save the file again")
	}
	if parts := yearLast.FindStringSubmatch(text); parts != nil {
		const months = 12
		a, _ := strconv.Atoi(parts[1])
		b, _ := strconv.Atoi(parts[2])
		month, day := min(a, b), max(a, b)
		if month > 0 && month != day && day <= months {
			return time.Time{}, fmt.Errorf("is ambiguous: the day or the month could come first. Write %[1]s-%02[2]d-%02[3]d or %[1]s-%02[3]d-%02[2]d", parts[3], a, b)
		}
		text = fmt.Sprintf("%s-%d-%d", parts[3], month, day)
	}
	return parseAny(dateLayouts, strings.ReplaceAll(text, ",", ""))
}

func parseAny(layouts []string, text string) (time.Time, error) {
	for _, layout := range layouts {
		if t, err := time.ParseInLocation(layout, text, time.UTC); err == nil {
			return t, nil
		}
	}
	return time.Time{}, errNotDate
}
