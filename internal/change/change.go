// Package change runs a write as one transaction: the write itself, its audit
// entry, the next policy version and the notification to other nodes.
package change

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/postgres"
)

// DB is a pool or a transaction.
type DB interface {
	postgres.Querier
	Begin(ctx context.Context) (pgx.Tx, error)
}

// Store is how feature packages reach Postgres and the clock.
type Store struct {
	Pool *pgxpool.Pool
	// Clock tells the time.
	Clock func() time.Time
	// Published, if set, runs after a change of policy has committed and before
	// Do returns, so that the change holds on this node when its reply is sent.
	Published func(ctx context.Context)
}

// Now returns the time in UTC, to the millisecond that enforcement works in.
func (s *Store) Now() time.Time { return s.Clock().UTC().Truncate(time.Millisecond) }

type txKey struct{}

// DB returns the transaction that ctx is inside of, or else the pool.
func (s *Store) DB(ctx context.Context) DB {
	if tx, ok := ctx.Value(txKey{}).(*Tx); ok {
		return tx
	}
	return s.Pool
}

// Tx is a change under way.
type Tx struct {
	pgx.Tx
	// Now is the one time at which the whole change happens.
	Now time.Time

	actor access.Actor
	*pending
}

// pending is shared by a change and those nested in it.
type pending struct {
	touched     map[record]struct{}
	afterCommit []func(context.Context)
}

// Do runs fn in a transaction and commits unless fn fails. Called with the
// context of another change, it becomes part of that one, so several writes
// can be made all or nothing.
func (s *Store) Do(ctx context.Context, actor access.Actor, fn func(ctx context.Context, tx *Tx) error) error {
	tx := &Tx{Now: s.Now(), actor: actor, pending: &pending{touched: map[record]struct{}{}}}
	outer, nested := ctx.Value(txKey{}).(*Tx)
	if nested {
		tx.Now, tx.pending = outer.Now, outer.pending
	}
	err := Transact(ctx, s.DB(ctx), func(inner pgx.Tx) error {
		tx.Tx = inner
		if err := fn(context.WithValue(ctx, txKey{}, tx), tx); err != nil || nested {
			return err
		}
		return tx.publish(ctx)
	})
	if err != nil || nested {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	if len(tx.touched) > 0 && s.Published != nil {
		s.Published(ctx)
	}
	for _, fn := range tx.afterCommit {
		fn(ctx)
	}
	return nil
}

// Transact runs fn in a transaction that Postgres ends if this node falls
// silent inside it. Otherwise a node that froze or was cut off would hold its
// locks, and with them every other node's writes, until TCP gave up on it.
func Transact(ctx context.Context, db DB, fn func(pgx.Tx) error) error {
	if pool, ok := db.(*pgxpool.Pool); ok {
		const begin = "begin; set local idle_in_transaction_session_timeout = '8s'"
		return pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{BeginQuery: begin}, fn)
	}
	return pgx.BeginFunc(ctx, db, fn)
}

// AfterCommit runs fn once the outermost change has committed.
func (tx *Tx) AfterCommit(fn func(context.Context)) { tx.afterCommit = append(tx.afterCommit, fn) }
