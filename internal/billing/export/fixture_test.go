package export_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/billing/export"
	"github.com/headroom/headroom/internal/billing/statements"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/queue"
	"github.com/headroom/headroom/internal/testenv"
	"github.com/headroom/headroom/internal/usage/series"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var admin = access.System()

type fixture struct {
	*export.Service
	t          *testing.T
	store      *change.Store
	clock      *testenv.Clock
	queue      *queue.Queue
	statements *statements.Service
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newFixture has acme, whose first statement will be number 1, with lines of
// 499.00, 7.50 and -20.25 USD, and tokyo, whose first will be number 2.
func newFixture(t *testing.T, stripe export.Invoicer) fixture {
	t.Helper()
	store, clock := testenv.Store(t)
	ctx := t.Context()
	f := fixture{t: t, store: store, clock: clock, queue: queue.New(store), statements: statements.New(store, billing.New(store, series.New(store)))}
	f.Service = export.New(store, f.statements, f.queue, stripe)
	must(plans.New(store).Put(ctx, admin, "pro", plans.Input{Name: "Pro", Price: &plans.Price{Currency: "USD", Base: "499"}}))
	must(plans.New(store).Put(ctx, admin, "yen", plans.Input{Name: "Yen", Price: &plans.Price{Currency: "JPY", Base: "1500"}}))
	must(accounts.New(store).Put(ctx, admin, "acme", accounts.Input{Name: new("=Acme"), Plan: new("pro")}))
	must(accounts.New(store).Put(ctx, admin, "tokyo", accounts.Input{Name: new("Tokyo"), Plan: new("yen"), TimeZone: new("Asia/Tokyo")}))
	must(f.statements.Adjust(ctx, admin, "acme", statements.AdjustmentInput{Kind: statements.Debit, Amount: "7.50", Reason: "Set-up"}))
	must(f.statements.Adjust(ctx, admin, "acme", statements.AdjustmentInput{Kind: statements.Credit, Amount: "20.25", Reason: "Outage"}))
	must(f.SetCustomer(ctx, admin, "acme", " cus_acme "))
	return f
}

func (f fixture) freezeNextMonth() {
	f.t.Helper()
	f.clock.Advance(32 * 24 * time.Hour)
	require.NoError(f.t, f.statements.Freeze(f.t.Context(), func(context.Context) error { return nil }))
}

func (f fixture) status(id int64) export.Status { return must(f.Status(f.t.Context(), admin, id)) }

func (f fixture) act(in export.Request) int64 { return must(f.Act(f.t.Context(), admin, in)).Changed }
