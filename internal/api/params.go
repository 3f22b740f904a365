package api

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/headroom/headroom/internal/fault"
)

// Types that others embed are exported, here and throughout the package, because
// huma skips those that are not.

var idPattern = regexp.MustCompile(`^(0|[1-9][0-9]{0,17})$`)

// parseID returns 0 and false for what is no id.
func parseID(text string) (int64, bool) {
	if !idPattern.MatchString(text) {
		return 0, false
	}
	id, err := strconv.ParseInt(text, 10, 64)
	return id, err == nil
}

// userFilter reads a parameter that keeps one user's records. It is 0 if it was left out.
func userFilter(name, text string) (int64, error) {
	id, _ := parseID(text)
	if id == 0 && text != "" {
		return 0, fault.On(fault.Invalid, name, "must be the id of a user")
	}
	return id, nil
}

// BySlug is a path that names a plan or an account.
type BySlug struct {
	Slug string `path:"slug"`
}

func (p *BySlug) slug() string { return p.Slug }

// ByID is a path that names a record by its id.
type ByID struct {
	Text string `path:"id"`
	id   int64
}

// Resolve implements [huma.Resolver]. What is no id names no record.
func (p *ByID) Resolve(huma.Context) []error {
	var ok bool
	if p.id, ok = parseID(p.Text); !ok {
		return []error{newProblem(fault.On(fault.NotFound, "id", "names no record: an id is a string of digits"))}
	}
	return nil
}

// These are a path and a body. A body that is a pointer may be left out.
type (
	withSlug[B any] struct {
		BySlug
		Body B
	}
	withID[B any] struct {
		ByID
		Body B
	}
	withSlugAndID[B any] struct {
		BySlug
		ByID
		Body B
	}
)

// empty is the body of a POST that needs none. It refuses any field.
type empty struct{}

const timeAdvice = "must be a time such as 2027-01-31T00:00:00Z"

// queryTime is a time in a URL. It is zero if it was not given.
type queryTime struct{ value time.Time }

// UnmarshalText reads a space as the + of an offset, which is what a query makes of it.
func (q *queryTime) UnmarshalText(text []byte) (err error) {
	if q.value, err = time.Parse(time.RFC3339, strings.ReplaceAll(string(text), " ", "+")); err != nil {
		return errors.New(timeAdvice)
	}
	var fields fault.Fields
	if fields.Time("", q.value); len(fields) > 0 {
		return errors.New(fields[0].Message)
	}
	return nil
}

// upload is a request whose body is a file.
type upload struct {
	DryRun  bool `query:"dry_run" doc:"Check the file and say what would change, but change nothing."`
	RawBody []byte
}
