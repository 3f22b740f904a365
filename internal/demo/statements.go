package demo

import (
	"context"
	"fmt"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/billing/statements"
	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/internal/usage/series"
)

// lateSlug is an account that is in overage by the end of every period.
const lateSlug = "jumbleplex"

// closeBooks freezes the history, with late usage and a credit that have reached
// a statement, and a debit that waits for one.
func (b *builder) closeBooks(ctx context.Context) error {
	prices := billing.New(b.store, series.New(b.store))
	books := statements.New(b.store, prices)
	// The history is in the ledger already.
	freeze := func() error { return books.Freeze(ctx, func(context.Context) error { return nil }) }
	adjust := func(slug string, kind statements.LineKind, amount, reason string) error {
		in := statements.AdjustmentInput{Kind: kind, Amount: amount, Reason: reason, At: new(b.tx.Now.Add(-30 * day))}
		_, err := books.Adjust(ctx, b.actors[access.Billing], slug, in)
		return err
	}

	b.at(b.now.Add(-35 * day))
	if err := freeze(); err != nil {
		return err
	}
	if err := adjust(homeSlug, statements.Credit, "49.90", "A tenth of the base price, for our outage"); err != nil {
		return err
	}
	if err := b.addLateUsage(ctx, prices, b.tx.Now.Add(-30*day)); err != nil {
		return fmt.Errorf("late usage: %w", err)
	}
	b.at(b.now)
	if err := freeze(); err != nil {
		return err
	}
	return adjust("grumblegrid", statements.Debit, "250", "Onboarding workshop, as agreed")
}

// addLateUsage adds overage to the end of the period that holds t.
func (b *builder) addLateUsage(ctx context.Context, prices *billing.Service, t time.Time) error {
	account, err := accounts.New(b.store).Get(ctx, access.System(), lateSlug)
	if err != nil {
		return err
	}
	p := account.Calendar.At(t)
	priced, err := prices.PricePeriods(ctx, []billing.AccountPeriod{{Account: &account, Period: p}})
	if err != nil {
		return err
	}
	entry := usage.Entry{
		Origin: usage.Origin{Account: account.ID, Period: p.Start.Unix(), Minute: p.End.Unix()/60 - 1},
		Tariff: usage.Tariff{Price: priced[0].Plan.PriceAt(p.Start).ID, Since: account.StintAt(t).Since.Unix()},
		Draws:  []usage.Draw{{Counter: usage.Counter{Account: account.ID, Period: p.Start.Unix(), Kind: usage.Overage}, Units: 12_400}},
	}
	err = usage.Post(ctx, b.tx, b.now, func(each func(*usage.Entry)) error {
		each(&entry)
		return nil
	})
	if err != nil {
		return err
	}
	return series.New(b.store).RollUp(ctx)
}
