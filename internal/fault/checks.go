package fault

import (
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// MaxUnits is the largest cost, limit, quota, cap or grant.
const MaxUnits = 1_000_000_000_000

var (
	slugPattern   = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,62}$`)
	amountPattern = regexp.MustCompile(`^[0-9]{1,15}(\.[0-9]{1,15})?$`)
)

// Amount checks that s is an amount of money, and returns it trimmed.
func (f *Fields) Amount(name, s string) string {
	if s = strings.TrimSpace(s); !amountPattern.MatchString(s) {
		f.Add(name, "must be a decimal such as 499.00, with no sign, comma or exponent, and at most 15 digits on each side of the point")
	}
	return s
}

// Units checks that n is a number of units.
func (f *Fields) Units(name string, n int64) {
	if n < 0 || n > MaxUnits {
		f.Add(name, "must be a whole number from 0 to 1,000,000,000,000")
	}
}

// IsSlug reports whether s could name a record. Anything else is not worth
// asking Postgres for, which refuses some bytes.
func IsSlug(s string) bool { return slugPattern.MatchString(s) }

// Slug checks that s can name a record in a URL and in a header.
func (f *Fields) Slug(name, s string) {
	if !IsSlug(s) {
		f.Add(name, "must be 1 to 63 lower-case letters, digits, hyphens or underscores, and start with a letter or digit")
	}
}

// Text checks that s is one line of 1 to most characters.
func (f *Fields) Text(name, s string, most int) {
	switch {
	case strings.TrimSpace(s) == "":
		f.Add(name, "is required")
	case !utf8.ValidString(s) || strings.ContainsFunc(s, unicode.IsControl):
		f.Add(name, "must be one line of text, without control characters")
	case utf8.RuneCountInString(s) > most:
		f.Add(name, "must be at most %d characters", most)
	}
}

// Time checks that t is in the years that periods are computed for.
func (f *Fields) Time(name string, t time.Time) {
	if year := t.UTC().Year(); year < 2000 || year > 2199 {
		f.Add(name, "must be in the years 2000 to 2199")
	}
}
