// Package postgres opens the connection pool that the rest of Headroom shares,
// and holds what queries have in common.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	connectTimeout = 5 * time.Second
	// pingTimeout is what an idle connection that died silently costs its next user.
	pingTimeout = time.Second
	// pgx's default of 4 on a small machine would let a few slow pages hold up the rest.
	defaultMaxConns = 16
)

var errURL = errors.New("the Postgres URL is not valid: write it as " +
	"postgres://USER:PASSWORD@HOST:5432/DATABASE, percent-encode special characters in the password, " +
	"and check the options after the question mark")

// Open returns a pool whose server has answered, and which reads times in UTC.
// Its errors are one line, say what to do, and never hold the password.
func Open(ctx context.Context, url string) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// pgx quotes the URL, and cannot always find the password in a malformed one.
		return nil, errURL
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = defaultMaxConns
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	if config.PingTimeout == 0 {
		config.PingTimeout = pingTimeout
	}
	config.AfterConnect = func(_ context.Context, conn *pgx.Conn) error {
		conn.TypeMap().RegisterType(&pgtype.Type{
			Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC},
		})
		return nil
	}
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return nil, errURL
	}
	if err := pool.Ping(ctx); err != nil {
		pool.Close()
		return nil, explain(config.ConnConfig, err)
	}
	return pool, nil
}

func explain(config *pgx.ConnConfig, err error) error {
	_, address := pgconn.NetworkAddress(config.Host, config.Port)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		advice := "check the server's log"
		switch {
		case strings.HasPrefix(refusal.Code, "28"):
			advice = "check the user and password in the URL"
		case refusal.Code == "3D000":
			advice = "create the database, or correct its name in the URL"
		}
		return fmt.Errorf("the Postgres at %s refused the connection (%s): %s", address, refusal.Message, advice)
	}
	cause := strings.Join(strings.Fields(err.Error()), " ")
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		cause = failure.Err.Error()
	}
	return fmt.Errorf("cannot reach Postgres at %s (%s): start it, or correct the URL", address, cause)
}
