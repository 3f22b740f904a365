package ui

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var notInSlug = regexp.MustCompile(`[^a-z0-9]+`)

// slug reads the slug of something new, or makes one from its name.
func (f form) slug() string {
	if given := f.text("slug"); given != "" {
		return strings.ToLower(given)
	}
	const longest = 63
	// Decomposing keeps the base letter of an accented one.
	plain := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(f.text("name")))
	made := strings.TrimLeft(notInSlug.ReplaceAllString(plain, "-"), "-")
	return strings.TrimRight(made[:min(len(made), longest)], "-")
}

// excuseSlug unmarks an empty slug that would have been made from a name that is missing too.
func (f form) excuseSlug() {
	if f.text("slug")+f.text("name") == "" {
		delete(f.Errors, "slug")
	}
}
