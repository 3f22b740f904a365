// Package fault holds the errors that are safe to show to a user, and maps
// them to HTTP statuses. Any other error is internal: log it and show nothing
// of it.
package fault

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// Code is the kind of a failure. Its value is the HTTP status that reports it.
type Code int

// The kinds of failure.
const (
	Invalid         Code = http.StatusUnprocessableEntity
	Unauthenticated Code = http.StatusUnauthorized
	Forbidden       Code = http.StatusForbidden
	NotFound        Code = http.StatusNotFound
	Conflict        Code = http.StatusConflict
	Gone            Code = http.StatusGone
	TooLarge        Code = http.StatusRequestEntityTooLarge
	TooMany         Code = http.StatusTooManyRequests
	Unavailable     Code = http.StatusServiceUnavailable
	Internal        Code = http.StatusInternalServerError
)

// Error is a failure whose text is written for the user.
type Error struct {
	Code    Code
	Message string
	Fields  Fields
}

func (e *Error) Error() string { return e.Message }

// New returns an error that is about no field in particular.
func New(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// On returns an error about one field.
func On(code Code, field, format string, args ...any) error {
	var fields Fields
	fields.Add(field, format, args...)
	return fields.as(code)
}

// From returns what may be shown of err, which must not be nil.
func From(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return &Error{Code: Internal, Message: "Something went wrong on our side. The server's log has the cause."}
}

// Is reports whether err is a failure of the given kind.
func Is(err error, code Code) bool { return err != nil && From(err).Code == code }

// Field is what is wrong with one input. Name is its path in the JSON API,
// such as "limits[0].window_seconds"; Message reads on from the name, such as
// "must be at least 1".
type Field struct {
	Name    string `json:"field"`
	Message string `json:"message"`
}

// Fields collects what is wrong with an input, so that all of it is reported at once.
type Fields []Field

// Add records a problem with the named field.
func (f *Fields) Add(name, format string, args ...any) {
	*f = append(*f, Field{Name: name, Message: fmt.Sprintf(format, args...)})
}

// Err returns an Invalid error that names the fields, or nil if there are none.
func (f *Fields) Err() error {
	if len(*f) == 0 {
		return nil
	}
	return f.as(Invalid)
}

func (f *Fields) as(code Code) error {
	const namedInMessage = 10
	var parts []string
	for i, field := range *f {
		if i == namedInMessage {
			parts = append(parts, fmt.Sprintf("and %d more", len(*f)-i))
			break
		}
		parts = append(parts, field.Name+" "+field.Message)
	}
	return &Error{Code: code, Message: strings.Join(parts, "; "), Fields: *f}
}
