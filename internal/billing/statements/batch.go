package statements

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/billing/statements/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/period"
	"github.com/headroom/headroom/internal/usage"
)

// batch is the accounts of one transaction. Each gets at most one statement, and
// the number of queries does not depend on how many they are.
type batch struct {
	*round
	tx    *change.Tx
	ids   []int64
	books []*book
	byID  map[int64]*book
}

// book is how far one account has been billed.
type book struct {
	account *accounts.Account
	// frozenUntil is the end of its last statement's period, and lastTotal that
	// statement's total. Both are zero before the first.
	frozenUntil time.Time
	lastTotal   *string
	// next is nil when there is no further period to freeze.
	next *period.Period
	// waiting is oldest first.
	waiting []Adjustment
	// charged is the currency in which this batch has charged it, if it has.
	charged string
}

// openBatch locks those of the accounts that still have work, and reads their books.
func (r *round) openBatch(ctx context.Context, tx *change.Tx, ids []int64) (*batch, error) {
	b, queries := &batch{round: r, tx: tx, byID: map[int64]*book{}}, store.New(tx)
	err := queries.FreezeLock(ctx)
	if err != nil {
		return b, fmt.Errorf("wait for other nodes: %w", err)
	}
	if b.ids, err = queries.AccountLockDue(ctx, store.AccountLockDueParams{Ids: ids, Now: r.now}); err != nil || len(b.ids) == 0 {
		return b, err
	}
	loaded, err := accounts.Load(ctx, tx, b.ids)
	if err != nil {
		return b, err
	}
	for i := range loaded {
		b.books = append(b.books, &book{account: &loaded[i]})
		b.byID[loaded[i].ID] = b.books[i]
	}
	last, err := queries.StatementListLast(ctx, b.ids)
	if err != nil {
		return b, fmt.Errorf("find the last statements: %w", err)
	}
	for _, row := range last {
		b.byID[row.AccountID].frozenUntil, b.byID[row.AccountID].lastTotal = row.PeriodEnd, &row.TotalAmount
	}
	return b, nil
}

// close does the batch's work. Late usage comes first, so that it makes this statement.
func (b *batch) close(ctx context.Context) error {
	for _, step := range []func(context.Context) error{b.adjustLateUsage, b.findNext, b.findWaiting, b.freeze, b.reschedule} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// findNext finds each account's first period without a statement in which it is
// open or has units. It has those while closed if a node had not heard of that.
func (b *batch) findNext(ctx context.Context) error {
	params := store.LedgerFirstUsedParams{UnitKinds: []int16{int16(usage.Included), int16(usage.Granted), int16(usage.Overage), int16(usage.Unbilled)}}
	for _, k := range b.books {
		params.Accounts, params.Periods = append(params.Accounts, k.account.ID), append(params.Periods, k.frozenUntil.Unix())
		k.next = nil
		if from := slices.MaxFunc([]time.Time{k.frozenUntil, k.account.FirstBilled()}, time.Time.Compare); !k.account.ClosedAt(from) {
			k.next = new(k.account.Calendar.At(from))
		}
	}
	used, err := store.New(b.tx).LedgerFirstUsed(ctx, params)
	if err != nil {
		return fmt.Errorf("find periods with usage: %w", err)
	}
	for _, row := range used {
		if k := b.byID[row.AccountID]; k.next == nil || row.Period < k.next.Start.Unix() {
			k.next = new(k.account.Calendar.At(time.Unix(row.Period, 0)))
		}
	}
	return nil
}

func (b *batch) findWaiting(ctx context.Context) error {
	waiting, err := findAdjustments(ctx, b.tx, store.AdjustmentFindParams{
		AccountIds: b.ids, Waiting: true, Below: math.MaxInt64, Most: math.MaxInt64,
	})
	for _, a := range slices.Backward(waiting) {
		b.byID[a.AccountID].waiting = append(b.byID[a.AccountID].waiting, a)
	}
	return err
}

// freeze writes a statement for each account whose next period is due, and for
// each that has adjustments and no next period to carry them.
func (b *batch) freeze(ctx context.Context) error {
	var (
		due    []billing.AccountPeriod
		drafts []Statement
	)
	for _, k := range b.books {
		switch {
		case k.next != nil && !dueAt(*k.next).After(b.now):
			due = append(due, billing.AccountPeriod{Account: k.account, Period: *k.next})
		case k.next == nil && len(k.waiting) > 0:
			// Pricing its last period names its plan and currency.
			due = append(due, billing.AccountPeriod{Account: k.account, Period: k.account.Calendar.At(*k.account.EndsAt)})
		}
	}
	priced, err := b.billing.PricePeriods(ctx, due)
	if err != nil || len(priced) == 0 {
		return err
	}
	for i := range priced {
		k := b.byID[priced[i].Account.ID]
		var draft Statement
		if k.next == nil {
			draft = draftOfAdjustments(&priced[i], k.waiting, b.tx.Now)
		} else {
			draft, k.frozenUntil = draftOfPeriod(&priced[i], k.lastTotal), k.next.End
		}
		if err := draft.complete(&priced[i], k.waiting); err != nil {
			return err
		}
		if drafts = append(drafts, draft); len(draft.Lines) > 0 {
			k.charged = draft.Currency
		}
	}
	if err := b.write(ctx, drafts); err != nil {
		return fmt.Errorf("write statements: %w", err)
	}
	if err := b.hintStrays(ctx, drafts); err != nil {
		return err
	}
	return b.findNext(ctx)
}

func (b *batch) reschedule(ctx context.Context) error {
	var p store.ScheduleSaveParams
	for _, k := range b.books {
		next, month := period.Period{}, ""
		if k.next != nil {
			next, month = *k.next, monthOf(k.account, k.next.Start)
		}
		p.Accounts, p.Currencies = append(p.Accounts, k.account.ID), append(p.Currencies, k.charged)
		p.Starts, p.Ends = append(p.Starts, next.Start), append(p.Ends, next.End)
		p.Months, p.Dues = append(p.Months, month), append(p.Dues, dueAt(next))
	}
	if err := store.New(b.tx).ScheduleSave(ctx, p); err != nil {
		return fmt.Errorf("schedule the next statements: %w", err)
	}
	return nil
}

// dueAt returns when a period is frozen. Its wait outlasts the longest hold.
func dueAt(p period.Period) time.Time { return p.End.Add(accounts.LateUsageWait) }

func monthOf(account *accounts.Account, t time.Time) string {
	return t.In(account.Calendar.Zone(t)).Format(billing.MonthLayout)
}
