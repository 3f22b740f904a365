//go:build linux

package main

import (
	"context"
	"flag"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/billing/statements"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/services"
	"github.com/headroom/headroom/internal/usage"
)

// freezeBar is 20 s for 10,000 statements.
const freezeBar = 2 * time.Millisecond

var frozenAtOnce = flag.Int64("statements", 10_000, "how many statements the row statements freezes, before ten times as many")

// statementsSeed gives each account a period that ended yesterday, and one in ten a priced grant.
const statementsSeed = `
WITH added AS (
    INSERT INTO accounts (slug, name, first_plan_id, first_anchor, first_zone, starts_at, created_at)
    SELECT 'partner-' || n, 'Partner ' || n, 1, $1, 'UTC', $1, $1 FROM generate_series(1, $2::bigint) n RETURNING id
)
INSERT INTO grants (account_id, reason, burst_tokens, refill_milli, lifts, extra_units, price, starts_at, created_at)
SELECT id, 'Top-up', 0, 0, 'short', 1000, 79, $1, $1 FROM added WHERE id % 10 = 0`

// timeStatements times a month's end at two sizes, and returns the results as Markdown.
func (l *lab) timeStatements(ctx context.Context) (string, error) {
	var table strings.Builder
	table.WriteString(tableRow("Statements", "Seconds", "µs each", "Under 20 s for each 10,000") + "|--:|--:|--:|---|\n")
	for _, size := range []int64{*frozenAtOnce, 10 * *frozenAtOnce} {
		c, err := l.install(ctx, standard)
		if err != nil {
			return "", err
		}
		took, err := c.timeFreezing(ctx, size)
		if err != nil {
			return "", err
		}
		table.WriteString(tableRow(whole(float64(size)), fmt.Sprintf("%.1f", took.Seconds()),
			whole(float64(took.Microseconds())/float64(size)), verdict(took, time.Duration(size)*freezeBar)))
	}
	return table.String(), nil
}

func (c *company) timeFreezing(ctx context.Context, size int64) (time.Duration, error) {
	start := time.Date(2027, time.January, 1, 0, 0, 0, 0, time.UTC)
	c.store.Clock = func() time.Time { return start }
	if err := c.seedMonth(ctx, size); err != nil {
		return 0, fmt.Errorf("seed a month: %w", err)
	}
	c.store.Clock = func() time.Time { return start.AddDate(0, 1, 1) }
	began := time.Now()
	if err := c.freeze(ctx); err != nil {
		return 0, err
	}
	took := time.Since(began)
	month, err := c.books().MonthEnd(ctx, access.System(), "2027-01")
	if err == nil && month.Frozen != size {
		err = fmt.Errorf("%d statements were frozen, of %d", month.Frozen, size)
	}
	return took, err
}

// books is a node's service, with all that it does when a statement is frozen.
func (c *company) books() *statements.Service {
	return services.New(c.store, nil, services.Outbound{}).Statements
}

// freeze has no Redis to catch up with, since no node has run.
func (c *company) freeze(ctx context.Context) error {
	return c.books().Freeze(ctx, func(context.Context) error { return nil })
}

// seedMonth leaves every account with a base price and overage in two tiers.
func (c *company) seedMonth(ctx context.Context, size int64) error {
	plan, err := plans.New(c.store).Put(ctx, access.System(), planSlug, plans.Input{
		Name: "Pro", Quota: &plans.Quota{Units: 1_000_000, Overage: plans.Bill},
		Price: &plans.Price{Currency: "USD", Base: "499", OverageTiers: []plans.Tier{{UpTo: new(int64(500_000)), PerUnit: "0.0004"}, {PerUnit: "0.0002"}}},
	})
	if err != nil {
		return err
	}
	now := c.store.Now()
	if _, err := c.store.Pool.Exec(ctx, statementsSeed, now, size); err != nil {
		return err
	}
	// As on a running node, the accounts are scheduled before they are used.
	if err := c.freeze(ctx); err != nil {
		return err
	}
	err = pgx.BeginFunc(ctx, c.store.Pool, func(tx pgx.Tx) error {
		return usage.Post(ctx, tx, now, func(each func(*usage.Entry)) error {
			for id := int64(1); id <= size; id++ {
				draw := func(kind usage.Kind, units int64) usage.Draw {
					return usage.Draw{Counter: usage.Counter{Account: id, Period: now.Unix(), Kind: kind}, Units: units, Gen: 1}
				}
				each(&usage.Entry{
					Origin: usage.Origin{Account: id, Period: now.Unix(), Minute: now.Unix() / 60}, Calls: 1,
					Tariff: usage.Tariff{Price: plan.Prices[0].ID, Since: now.Unix()},
					Draws:  []usage.Draw{draw(usage.Included, 1_000_000), draw(usage.Overage, 500_000+id)},
				})
			}
			return nil
		})
	})
	if err != nil {
		return err
	}
	_, err = c.store.Pool.Exec(ctx, "VACUUM ANALYZE")
	return err
}
