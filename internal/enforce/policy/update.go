package policy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/enforce/policy/store"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/plans"
)

const (
	noVersion       = -1
	accountsPerPage = 5000
	// pollTimeout is how long a connection that has died silently holds up the
	// poll. Only the read of the version has it: an update takes what it needs.
	pollTimeout = 2 * time.Second
	// grantMemory is how long after its end a hold can still be settled against a grant.
	grantMemory = 2 * time.Hour
)

// Sync brings the cache up to the newest committed version.
func (c *Cache) Sync(ctx context.Context) error {
	pollCtx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	newest, err := change.Version(pollCtx, c.pool)
	if err != nil || newest == c.Version() {
		return err
	}
	select {
	case c.updating <- struct{}{}:
		defer func() { <-c.updating }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if newest == c.Version() {
		return nil
	}
	options := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	return pgx.BeginTxFunc(ctx, c.pool, options, func(tx pgx.Tx) error { return c.update(ctx, tx) })
}

// update reads from one snapshot of Postgres, and caches each record before
// any that refers to it. One that fails is done again from the same version.
func (c *Cache) update(ctx context.Context, db change.DB) error {
	version, err := change.Version(ctx, db)
	if err != nil {
		return err
	}
	// A version that went down is a restored backup.
	everything := c.Version() == noVersion || version < c.Version()
	var changed map[change.Kind][]int64
	if everything {
		c.edition++
	} else if changed, err = change.Since(ctx, db, c.Version()); err != nil {
		return err
	}
	for _, step := range []struct {
		kind change.Kind
		load func(ctx context.Context, db change.DB, ids []int64) error
	}{
		{change.Endpoints, c.loadEndpoints},
		{change.Plan, c.loadPlans},
		{change.Account, c.loadAccounts},
		{change.Key, c.loadKeys},
		{change.Token, c.loadTokens},
	} {
		if ids := changed[step.kind]; everything || len(ids) > 0 {
			if err := step.load(ctx, db, ids); err != nil {
				return fmt.Errorf("load %s policy: %w", step.kind, err)
			}
		}
	}
	if everything {
		c.keys.DeleteMatching(func(_ [32]byte, key storedKey) (drop, stop bool) { return key.edition != c.edition, false })
	}
	c.version.Store(version)
	return nil
}

func (c *Cache) loadEndpoints(ctx context.Context, db change.DB, _ []int64) error {
	table, err := endpoints.Load(ctx, db)
	if err == nil {
		c.endpoints.Store(table)
	}
	return err
}

func (c *Cache) loadPlans(ctx context.Context, db change.DB, ids []int64) error {
	loaded, err := plans.Load(ctx, db, ids)
	for _, source := range loaded {
		plan := newPlan(source)
		if source.Revision > 1 {
			plan.EditSeenAt = c.now().UnixMilli()
		}
		if old, ok := c.plans.LoadAndStore(source.ID, plan); ok {
			old.replaced.Store(true)
		}
	}
	return err
}

// loadAccounts reads a page at a time, so that a start needs little more memory than its result.
func (c *Cache) loadAccounts(ctx context.Context, db change.DB, ids []int64) (err error) {
	if ids == nil {
		if ids, err = store.New(db).AccountListIDs(ctx); err != nil {
			return err
		}
	}
	for page := range slices.Chunk(ids, accountsPerPage) {
		if err := c.loadAccountPage(ctx, db, page); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cache) loadAccountPage(ctx context.Context, db change.DB, ids []int64) error {
	loaded, err := accounts.Load(ctx, db, ids)
	if err != nil {
		return err
	}
	allGrants, err := grants.Load(ctx, db, ids, c.now().Add(-grantMemory))
	if err != nil {
		return err
	}
	byAccount := map[int64][]grants.Grant{}
	for _, grant := range allGrants {
		byAccount[grant.AccountID] = append(byAccount[grant.AccountID], grant)
	}
	for _, source := range loaded {
		account, ok := c.accounts.Load(source.ID)
		if !ok {
			account = &Account{ID: source.ID, cache: c}
		}
		account.record.Store(newRecord(&source, byAccount[source.ID]))
		c.accounts.Store(source.ID, account)
	}
	return nil
}

func (c *Cache) loadKeys(ctx context.Context, db change.DB, ids []int64) error {
	return keys.Load(ctx, db, ids, func(source keys.Key, secrets []keys.Secret) {
		account, _ := c.accounts.Load(source.AccountID)
		for _, secret := range secrets {
			key := storedKey{
				id: source.ID, account: account, bounds: &unbounded, edition: c.edition,
				revoked: source.RevokedAt != nil, counted: source.EverCapped,
			}
			until := min(millisOrNever(source.ExpiresAt), millisOrNever(secret.ValidUntil))
			if bounds := (keyBounds{until, *cmp.Or(source.Cap, &unbounded.cap)}); bounds != unbounded {
				key.bounds = new(bounds)
			}
			c.keys.Store(secret.Hash, key)
		}
	})
}

// loadTokens reads them all, as they are few.
func (c *Cache) loadTokens(ctx context.Context, db change.DB, _ []int64) error {
	tokens, err := store.New(db).TokenListLive(ctx)
	if err != nil {
		return err
	}
	roles := make(map[[32]byte]access.Role, len(tokens))
	for _, token := range tokens {
		roles[[32]byte(token.Hash)] = access.Role(token.Role)
	}
	c.tokens.Store(&roles)
	return nil
}

func millisOrNever(t *time.Time) int64 {
	if t == nil {
		return Never
	}
	return t.UnixMilli()
}
