//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/headroom/headroom/bench/load"
	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/embedded"
	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/period"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/postgres"
	"github.com/headroom/headroom/internal/services"
	"github.com/headroom/headroom/migrations"
)

const planSlug = "benchmark"

// company is a workload's installation: a database of its own in each store.
type company struct {
	*workload
	databaseURL, redisURL string
	store                 *change.Store
	// token may check and settle.
	token string
}

// company returns a workload's installation, and makes it on first use.
func (l *lab) company(ctx context.Context, w *workload) (*company, error) {
	if c := l.companies[w]; c != nil {
		return c, nil
	}
	c, err := l.install(ctx, w)
	if err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context) error{c.seedCatalog, c.seedAccounts, c.callEveryAccount, c.lookAtEveryAccount} {
		if err := step(ctx); err != nil {
			return nil, fmt.Errorf("seed the %s workload: %w", w.name, err)
		}
	}
	// So that neither falls into a measurement.
	for _, sql := range []string{"VACUUM ANALYZE", "CHECKPOINT"} {
		if _, err := c.store.Pool.Exec(ctx, sql); err != nil {
			return nil, err
		}
	}
	l.companies[w] = c
	return c, nil
}

// install returns a new, empty installation.
func (l *lab) install(ctx context.Context, w *workload) (*company, error) {
	l.databases++
	name := fmt.Sprint("company", l.databases)
	if _, err := l.postgres.Exec(ctx, "CREATE DATABASE "+name); err != nil {
		return nil, err
	}
	c := &company{
		workload:    w,
		databaseURL: strings.Replace(l.postgresURL, "@/postgres?", "@/"+name+"?", 1),
		redisURL:    fmt.Sprintf("redis://%s/%d", l.redisAddress, l.databases),
	}
	pool, err := postgres.Open(ctx, c.databaseURL)
	if err != nil {
		return nil, err
	}
	l.onClose(pool.Close)
	c.store = &change.Store{Pool: pool, Clock: time.Now}
	return c, migrations.Up(ctx, pool)
}

func (c *company) seedCatalog(ctx context.Context) (err error) {
	var catalog endpoints.CatalogInput
	for n := range c.endpoints {
		rule, _ := endpoint(n)
		catalog.Endpoints = append(catalog.Endpoints, rule)
	}
	if _, err := endpoints.New(c.store).Replace(ctx, access.System(), catalog); err != nil {
		return err
	}
	_, c.token, err = auth.New(c.store).CreateToken(ctx, access.System(), auth.NewToken{Name: "Benchmark", Role: access.Service})
	return err
}

// seedAccounts copies rows in, because a transaction for each account, key and
// grant would take minutes. No node is running yet, so none needs to be told.
func (c *company) seedAccounts(ctx context.Context) error {
	spentPlan := c.plan()
	spentPlan.Limits = []plans.Limit{c.limits[0], {Name: "spent", Limit: dearCost, WindowSeconds: 24 * 60 * 60}}
	usual, err := plans.New(c.store).Put(ctx, access.System(), planSlug, c.plan())
	spent, spentErr := plans.New(c.store).Put(ctx, access.System(), "spent", spentPlan)
	if err := errors.Join(err, spentErr); err != nil {
		return err
	}
	now := c.store.Now().Truncate(time.Second)
	for _, table := range []struct {
		name, columns string
		rows          int
		row           func(i int) []any
	}{
		{"accounts", "id slug name first_plan_id first_anchor first_zone starts_at created_at", c.accounts, func(i int) []any {
			plan := usual.ID
			if c.isSpent(i) {
				plan = spent.ID
			}
			return []any{i + 1, fmt.Sprint("partner-", i), fmt.Sprint("Partner ", i), plan, now, "UTC", now, now}
		}},
		{"keys", "id account_id name prefix ever_capped created_at", c.accounts * c.keysEach, func(i int) []any {
			return []any{i + 1, i%c.accounts + 1, "Production", "", false, now}
		}},
		{"key_secrets", "hash key_id", c.accounts * c.keysEach, func(i int) []any {
			hash := keys.Hash(secret(i))
			return []any{hash[:], i + 1}
		}},
		// Each grant ends before the period does, so its units are spent first.
		{"grants", "account_id reason burst_tokens refill_milli lifts extra_units starts_at ends_at created_at",
			c.accounts / c.grantEvery * c.grants, func(i int) []any {
				return []any{i/c.grants*c.grantEvery + 1, "Launch", 500, 5000, "short", 10_000_000_000, now, now.AddDate(0, 0, 7), now}
			}},
	} {
		rows := pgx.CopyFromSlice(table.rows, func(i int) ([]any, error) { return table.row(i), nil })
		if _, err := c.store.Pool.CopyFrom(ctx, pgx.Identifier{table.name}, strings.Fields(table.columns), rows); err != nil {
			return fmt.Errorf("%s: %w", table.name, err)
		}
	}
	// What a node notes of each account soon after it is made.
	_, err = c.store.Pool.Exec(ctx, `
		UPDATE statement_schedule SET period_start = $1, period_end = $2, due_at = $2, month = to_char($1::timestamptz, 'YYYY-MM')`,
		now, period.New(period.Rule{Anchor: now, Zone: time.UTC}).At(now).End)
	return err
}

// callEveryAccount makes each account active, with state in both stores.
func (c *company) callEveryAccount(ctx context.Context) error {
	node, err := c.embed(ctx, time.Minute)
	if err != nil {
		return err
	}
	var calls errgroup.Group
	calls.SetLimit(manyGoroutines)
	for account := 0; account < c.accounts && ctx.Err() == nil; account++ {
		calls.Go(func() error {
			decision, err := node.Check(ctx, client.Request{Key: secret(account), Method: "GET", Path: "/", Cost: new(int64(dearCost))})
			if err == nil && !decision.Allowed {
				return fmt.Errorf("the first call of account %d was refused: %s", account, decision.Reason)
			}
			return err
		})
	}
	return errors.Join(calls.Wait(), closeNode(ctx, node))
}

// lookAtEveryAccount does the work for alerts that follows an account's first call, once.
func (c *company) lookAtEveryAccount(ctx context.Context) error {
	watch := services.New(c.store, nil, services.Outbound{}).Watch
	for due := true; due; {
		if err := watch.Step(ctx, time.Hour); err != nil {
			return err
		}
		if err := c.store.Pool.QueryRow(ctx, "SELECT EXISTS (SELECT FROM alert_marks WHERE due_at <= now())").Scan(&due); err != nil {
			return err
		}
	}
	return nil
}

// embed opens a node. A redisTimeout of 0 is the default.
func (c *company) embed(ctx context.Context, redisTimeout time.Duration) (*embedded.Node, error) {
	return embedded.Open(ctx, embedded.Config{
		DatabaseURL: c.databaseURL, RedisURL: c.redisURL, RedisTimeout: redisTimeout,
		Logger: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})),
	})
}

func closeNode(ctx context.Context, node *embedded.Node) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	return node.Close(ctx)
}

// ledger returns all that the ledger holds. The kinds are those of package
// usage: included, overage, granted and unbilled units, and refusals.
func (c *company) ledger(ctx context.Context) (counts load.Counts, err error) {
	err = c.store.Pool.QueryRow(ctx, `
		SELECT coalesce(sum(calls) FILTER (WHERE kind = 1), 0)::bigint,
		       coalesce(sum(calls) FILTER (WHERE kind = 11), 0)::bigint,
		       coalesce(sum(total) FILTER (WHERE kind IN (1, 2, 8, 10)), 0)::bigint
		FROM usage_counters`).Scan(&counts.Allowed, &counts.Refused, &counts.Units)
	return counts, err
}

// watchLedger returns a check that the ledger has since grown by exactly the
// calls made. It drops the detail of earlier turns, whose rollup would
// otherwise be charged to this one.
func (c *company) watchLedger(ctx context.Context) (verifier, error) {
	if _, err := c.store.Pool.Exec(ctx, "TRUNCATE usage_details"); err != nil {
		return nil, err
	}
	before, err := c.ledger(ctx)
	return func(ctx context.Context, made load.Counts) error {
		if c.refusals == unknownKeys {
			made.Refused = 0 // They belong to no account.
		}
		after, err := c.ledger(ctx)
		if want := before.Plus(made); err == nil && after != want {
			return fmt.Errorf("the ledger has %+v and should have %+v", after, want)
		}
		return err
	}, err
}

// edit changes a limit of the plan at the workload's pace, until ctx ends.
func (c *company) edit(ctx context.Context) error {
	ticker := time.NewTicker(time.Second / time.Duration(c.editsPerSecond))
	defer ticker.Stop()
	plan := c.plan()
	plan.Limits = append([]plans.Limit(nil), plan.Limits...)
	for start, edits := time.Now(), 0; ; edits++ {
		select {
		case <-ctx.Done():
			if due := int(time.Since(start).Seconds() * float64(c.editsPerSecond)); edits < due*3/4 {
				return fmt.Errorf("only %d of %d edits were made", edits, due)
			}
			return nil
		case <-ticker.C:
		}
		plan.Limits[0].Limit++
		if _, err := plans.New(c.store).Put(ctx, access.System(), planSlug, plan); err != nil && ctx.Err() == nil {
			return err
		}
	}
}
