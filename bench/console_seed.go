//go:build linux

package main

import (
	"context"
	_ "embed"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/internal/usage/series"
)

var (
	//go:embed console_seed.sql
	consoleSeed string
	//go:embed console_copy.sql
	consoleCopy string
)

// These agree with the two SQL files.
const (
	consolePlans   = 5
	modelAccounts  = 50
	activeEvery    = 10
	keysPerAccount = 3
)

const (
	day = 24 * time.Hour
	// endpointsInUse is how many endpoints an account calls each day.
	endpointsInUse = 8
)

// seedConsole fills a migrated database. The models' usage goes through the
// ledger and the rollup, and is then copied, which is many times faster.
func (c *company) seedConsole(ctx context.Context) error {
	sql := func(text string) func(context.Context) error {
		return func(ctx context.Context) error {
			_, err := c.store.Pool.Exec(ctx, text)
			return err
		}
	}
	for _, step := range []struct {
		name string
		run  func(context.Context) error
	}{
		{"endpoints", c.seedCatalog},
		{"plans", c.seedConsolePlans},
		{"accounts, keys, people and grants", sql(consoleSeed)},
		{"usage", c.seedModelUsage},
		{"copies of usage", sql(consoleCopy)},
		{"statistics", sql("ANALYZE")},
		{"statements", c.freeze},
		{"statistics again", sql("VACUUM ANALYZE")},
		{"a checkpoint", sql("CHECKPOINT")},
	} {
		fmt.Fprintln(os.Stderr, "Writing", step.name)
		if err := step.run(ctx); err != nil {
			return fmt.Errorf("write %s: %w", step.name, err)
		}
	}
	return nil
}

func (c *company) seedConsolePlans(ctx context.Context) error {
	for n := range int64(consolePlans) {
		in := plans.Input{
			Name: fmt.Sprint("Plan ", n),
			Limits: []plans.Limit{
				{Name: "short", Limit: 100 << n, WindowSeconds: 10},
				{Name: "hourly", Limit: 10_000 << n, WindowSeconds: 3600},
				{Name: "stricter", Limit: 80 << n, WindowSeconds: 10, Shadow: true},
			},
			Quota: &plans.Quota{Units: 100_000 << (2 * n), Overage: []plans.Overage{plans.Block, plans.Bill}[n%2]},
			Price: &plans.Price{Currency: "USD", Base: fmt.Sprint(49 << n), OveragePerUnit: "0.001"},
		}
		if _, err := plans.New(c.store).Put(ctx, access.System(), fmt.Sprint("plan-", n), in); err != nil {
			return err
		}
	}
	return nil
}

func (c *company) seedModelUsage(ctx context.Context) error {
	var ids []int64
	for n := range int64(modelAccounts) {
		ids = append(ids, n*activeEvery+1)
	}
	models, err := accounts.Load(ctx, c.store.Pool, ids)
	if err != nil {
		return err
	}
	now := c.store.Now()
	for _, account := range models {
		plan, err := plans.Load(ctx, c.store.Pool, []int64{account.StintAt(now).PlanID})
		if err != nil {
			return err
		}
		err = pgx.BeginFunc(ctx, c.store.Pool, func(tx pgx.Tx) error {
			return usage.Post(ctx, tx, now, func(each func(*usage.Entry)) error {
				history(&account, &plan[0], now, each)
				return nil
			})
		})
		if err != nil {
			return err
		}
	}
	return series.New(c.store).RollUp(ctx)
}

// history makes 13 months of calls: twice a day, and each quarter of an hour
// for the last three hours. Models use from 2% to 120% of their quota, and one
// in ten is being throttled.
func history(account *accounts.Account, plan *plans.Plan, now time.Time, each func(*usage.Entry)) {
	model := account.ID / activeEvery
	random := rand.New(rand.NewPCG(uint64(model), 1)) //nolint:gosec // Every run must make the same history.
	perHour := float64(plan.Quota.Units) * (0.02 + 1.18*float64(model*model)/(modelAccounts*modelAccounts)) / (30 * 24)
	used := map[int64]int64{}
	for at, step := now.AddDate(0, -13, 0), day/2; !at.After(now); at = at.Add(step) {
		if now.Sub(at) <= day/2 {
			step = 15 * time.Minute
			at = now.Add(-min(now.Sub(at), 3*time.Hour))
		}
		period := account.Calendar.At(at).Start.Unix()
		for n := range int64(endpointsInUse) {
			calls := 1 + int64(perHour*step.Hours()/endpointsInUse*(0.5+random.Float64()))
			entry := usage.Entry{Calls: calls, Tariff: usage.Tariff{Price: plan.PriceAt(at).ID, Since: account.StartsAt.Unix()}}
			entry.Origin = usage.Origin{
				Account: account.ID, Key: (account.ID-1)*keysPerAccount + 1 + n%keysPerAccount, Endpoint: model + 1 + 7*n,
				Period: period, Minute: at.Unix() / 60,
			}
			refusal := entry
			counter := usage.Counter{Account: account.ID, Period: period, Kind: usage.Included}
			if used[period] += calls; used[period] > plan.Quota.Units {
				counter.Kind = usage.Overage
			}
			if counter.Kind == usage.Overage && plan.Quota.Overage == plans.Block {
				entry.Outcome, entry.Reason = usage.Refused, client.QuotaExceeded
			} else {
				entry.Draws = []usage.Draw{{Counter: counter, Units: calls, Gen: 1}}
			}
			each(&entry)
			if refusal.Reason = client.RateLimited; n == 0 && model%10 == 0 {
				refusal.Outcome, refusal.Limit = usage.Refused, "short"
				each(&refusal)
				refusal.Outcome, refusal.Limit = usage.Shadowed, "stricter"
				each(&refusal)
			}
		}
	}
}
