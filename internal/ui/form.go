package ui

import (
	"context"
	"errors"
	"net/url"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"
	"golang.org/x/text/unicode/norm"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/views"
)

// form reads typed values out of what was posted. An input that is empty or
// unreadable reads as nothing, and an unreadable one leaves an error by its field.
type form struct{ *views.Form }

func posted(c echo.Context) form { return form{views.NewForm(c.Request().PostForm)} }

func (f form) text(name string) string { return strings.TrimSpace(f.Values.Get(name)) }

func (f form) optionalText(name string) *string {
	return read(f, name, func(text string) (string, error) { return text, nil })
}

func (f form) checked(name string) bool { return f.text(name) != "" }

// changed reports whether an input differs from what its form was opened with.
// In a post that does not say what that was, every input does.
func (f form) changed(name string) bool {
	opened, err := url.ParseQuery(f.text(views.OpenedField))
	return err != nil || len(opened) == 0 || strings.TrimSpace(opened.Get(name)) != f.text(name)
}

// ifChanged returns an input's value if it is to be saved, or else nil.
func ifChanged[T any](f form, name string, value T) *T {
	if !f.changed(name) {
		return nil
	}
	return &value
}

func (f form) optionalWhole(name string) *int64 { return read(f, name, parseWhole) }

// whole reads a number that must be given.
func (f form) whole(name string) int64 {
	if f.text(name) == "" {
		f.Reject(name, "is required")
	}
	return orZero(f.optionalWhole(name))
}

func (f form) decimal(name string) *string { return read(f, name, parseDecimal) }

func (f form) time(name string, zone *time.Location) *time.Time {
	return read(f, name, func(text string) (time.Time, error) { return parseTime(text, zone) })
}

func read[T any](f form, name string, parse func(string) (T, error)) *T {
	text := f.text(name)
	if text == "" {
		return nil
	}
	value, err := parse(text)
	if err != nil {
		f.Reject(name, err.Error())
		return nil
	}
	return &value
}

func orZero[T any](value *T) (zero T) {
	if value == nil {
		return zero
	}
	return *value
}

// optionalNumber fills an input that may be empty.
func optionalNumber(n *int64) string {
	if n == nil {
		return ""
	}
	return views.Number(*n)
}

// write is a change that a form asks for.
type write func(ctx context.Context, actor access.Actor) error

var errUnreadable = errors.New("form has unreadable inputs")

// submit runs a write, unless an input could not be read.
func (f form) submit(c echo.Context, do write) error {
	if f.Failed() {
		return errUnreadable
	}
	return do(c.Request().Context(), actor(c))
}

// again shows a form's page with what was typed and why it failed, if that is
// something its reader can put right.
func (h *handler) again(c echo.Context, f form, err error, page templ.Component) error {
	if errors.Is(err, errUnreadable) {
		return h.render(c, int(fault.Invalid), page)
	}
	failure := fault.From(err)
	switch failure.Code {
	case fault.Invalid, fault.Conflict, fault.TooLarge, fault.TooMany, fault.Unauthenticated:
		f.Fail(failure)
		return h.render(c, int(failure.Code), page)
	default:
		return err
	}
}

func checkbox(checked bool) string {
	if checked {
		return "on"
	}
	return ""
}

// blank is a form with nothing in it yet.
func blank() *views.Form { return views.NewForm(url.Values{}) }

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
