// Package policy keeps a node's copy of plans, endpoints, accounts, keys,
// grants and tokens, so that a decision never waits for Postgres.
//
// Reads take no lock. An update reads only the records that changed since the
// cached version. A notification from Postgres is a hint to update at once; a
// poll is the guarantee. While Postgres is down the copy stays as it is.
package policy

import (
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/puzpuzpuz/xsync/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/keys"
)

// Cache is the copy. Sync must succeed once before anything is read.
type Cache struct {
	pool *pgxpool.Pool
	now  func() time.Time
	log  *slog.Logger

	// updating is a lock that can be waited for with a deadline.
	updating chan struct{}
	version  atomic.Int64
	// edition counts the times that everything was read, to tell keys that are gone.
	edition int32

	endpoints atomic.Pointer[endpoints.Table]
	plans     *xsync.Map[int64, *Plan]
	accounts  *xsync.Map[int64, *Account]
	keys      *xsync.Map[[32]byte, storedKey]
	tokens    atomic.Pointer[map[[32]byte]access.Role]
}

// New returns an empty cache of the policy in pool.
func New(pool *pgxpool.Pool, now func() time.Time, log *slog.Logger) *Cache {
	c := &Cache{
		pool: pool, now: now, log: log, updating: make(chan struct{}, 1),
		plans: xsync.NewMap[int64, *Plan](), accounts: xsync.NewMap[int64, *Account](),
		keys: xsync.NewMap[[32]byte, storedKey](),
	}
	c.version.Store(noVersion)
	return c
}

// Version returns the policy version that the cache holds.
func (c *Cache) Version() int64 { return c.version.Load() }

// Endpoints returns the endpoints in force.
func (c *Cache) Endpoints() *endpoints.Table { return c.endpoints.Load() }

// Key returns the key that has, or once had, a secret.
func (c *Cache) Key(secret string) (Key, bool) {
	stored, known := c.keys.Load(keys.Hash(secret))
	if !known {
		return Key{}, false
	}
	return stored.key(), true
}

// Account returns an account by id.
func (c *Cache) Account(id int64) (*Account, bool) { return c.accounts.Load(id) }

// Role returns the role of an API token, or "" if it is unknown or revoked.
func (c *Cache) Role(token string) access.Role {
	return (*c.tokens.Load())[keys.Hash(token)]
}
