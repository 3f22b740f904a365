package postgres

import (
	"errors"
	"io"
	"net"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/headroom/headroom/internal/fault"
)

// Outage returns what to tell a user if err means that Postgres is down, going
// down, out of resources or silent, and nil if it means anything else.
func Outage(err error) error {
	if !unreachable(err) {
		return nil
	}
	return fault.New(fault.Unavailable, "The database cannot be reached. Try again shortly.")
}

func unreachable(err error) bool {
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return true
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return slices.ContainsFunc([]string{"08", "53", "57"}, func(class string) bool { return strings.HasPrefix(refusal.Code, class) })
	}
	// A context's deadline is a net.Error too.
	_, network := errors.AsType[net.Error](err)
	return network || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed)
}
