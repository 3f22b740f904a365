package ui

import (
	"net/url"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/typed"
	"github.com/headroom/headroom/views"
)

// form reads typed values out of what was posted. An input that is empty or
// unreadable reads as nothing, and an unreadable one leaves an error by its field.
type form struct{ *views.Form }

func posted(c echo.Context) form { return form{views.NewForm(c.Request().PostForm)} }

// queried is the form that the address holds.
func queried(c echo.Context) form { return form{views.NewForm(c.QueryParams())} }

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

func (f form) optionalWhole(name string) *int64 { return read(f, name, typed.Whole) }

// whole reads a number that must be given.
func (f form) whole(name string) int64 {
	if f.text(name) == "" {
		f.Reject(name, "is required")
	}
	return orZero(f.optionalWhole(name))
}

func (f form) decimal(name string) *string { return read(f, name, typed.Decimal) }

func (f form) time(name string, zone *time.Location) *time.Time {
	return read(f, name, func(text string) (time.Time, error) { return typed.Time(text, zone) })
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

func checkbox(checked bool) string {
	if checked {
		return "on"
	}
	return ""
}

// blank is a form with nothing in it yet.
func blank() *views.Form { return views.NewForm(url.Values{}) }
