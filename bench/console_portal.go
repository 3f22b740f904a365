//go:build linux

package main

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/internal/usage/series"
)

// The last active account of console_seed.sql is made large, for the portal.
const (
	largeAccountID = 99_991
	largeOwnerID   = 10_051
	largePortal    = "/portal/partner-99990"
	largeKeys      = 1000
	largeEndpoints = 500
	largeDays      = 65
)

// seedLargeAccount has each of the account's new keys call every day, over all
// endpoints and at all hours. One in ten is refused too.
func (c *company) seedLargeAccount(ctx context.Context) error {
	rows, _ := c.store.Pool.Query(ctx, `
		WITH added AS (
		    INSERT INTO keys (account_id, name, prefix, ever_capped, created_at)
		    SELECT $1, format('Customer %s', n), 'hr_' || left(md5(n::text), 8), false, now() FROM generate_series(1, $2::int) AS n
		    RETURNING id
		)
		INSERT INTO key_secrets (hash, key_id) SELECT sha256(int8send(id)), id FROM added RETURNING key_id`,
		largeAccountID, largeKeys-keysPerAccount)
	keyIDs, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	if err != nil {
		return err
	}
	loaded, err := accounts.Load(ctx, c.store.Pool, []int64{largeAccountID})
	if err != nil {
		return err
	}
	now := c.store.Now()
	calls := func(each func(*usage.Entry)) {
		for n := range largeDays * len(keyIDs) {
			at := now.Add(-time.Duration(n) * (day / time.Duration(len(keyIDs))))
			origin := usage.Origin{
				Account: largeAccountID, Key: keyIDs[n%len(keyIDs)], Endpoint: int64(1 + n%largeEndpoints),
				Period: loaded[0].Calendar.At(at).Start.Unix(), Minute: at.Unix() / 60,
			}
			counter := usage.Counter{Account: largeAccountID, Period: origin.Period, Kind: usage.Included}
			each(&usage.Entry{Origin: origin, Calls: 1, Draws: []usage.Draw{{Counter: counter, Units: 1, Gen: 1}}})
			if origin.Outcome, origin.Reason, origin.Limit = usage.Refused, client.RateLimited, "short"; n%10 == 0 {
				each(&usage.Entry{Origin: origin, Calls: 1})
			}
		}
	}
	err = pgx.BeginFunc(ctx, c.store.Pool, func(tx pgx.Tx) error {
		return usage.Post(ctx, tx, now, func(each func(*usage.Entry)) error { calls(each); return nil })
	})
	if err != nil {
		return err
	}
	return series.New(c.store).RollUp(ctx)
}
