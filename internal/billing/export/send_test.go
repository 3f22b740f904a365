package export_test

import (
	"bufio"
	"context"
	"log/slog"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/headroom/headroom/internal/billing/export"
	"github.com/headroom/headroom/internal/billing/stripe"
	"github.com/headroom/headroom/internal/queue"
)

var acmeOnce = []string{"cus_acme 49900", "cus_acme 750", "cus_acme -2025"}

// startStripeMock returns the address of a server that checks requests against Stripe's own description of its API.
func startStripeMock(t *testing.T) string {
	t.Helper()
	binary, err := exec.CommandContext(t.Context(), "go", "-C", "../../../tools", "tool", "-n", "stripe-mock").Output()
	require.NoError(t, err)
	mock := exec.CommandContext(t.Context(), strings.TrimSpace(string(binary)), "-http-addr", "127.0.0.1:0", "-https-addr", "127.0.0.1:0")
	output := bufio.NewScanner(must(mock.StdoutPipe()))
	require.NoError(t, mock.Start())
	t.Cleanup(func() { _ = mock.Wait() })
	for output.Scan() {
		if address, ok := strings.CutPrefix(output.Text(), "Listening for HTTP at address: "); ok {
			return "http://" + address
		}
	}
	require.FailNow(t, "stripe-mock did not start")
	return ""
}

func TestAFrozenStatementReachesStripeMockThroughTheQueue(t *testing.T) {
	t.Parallel()
	f := newFixture(t, stripe.New(startStripeMock(t), stripeKey))
	f.freezeNextMonth()
	assert.Equal(t, []export.State{export.Sending, export.Unsent}, []export.State{f.status(1).State, f.status(2).State}, "tokyo has no customer id")

	var worker sync.WaitGroup
	worker.Go(func() { f.queue.Run(t.Context(), slog.New(slog.DiscardHandler)) })
	t.Cleanup(worker.Wait)
	require.Eventually(t, func() bool { return f.status(1).State != export.Sending }, time.Minute, 20*time.Millisecond)
	assert.Equal(t, export.Sent, f.status(1).State, f.status(1).Error)
}

func TestEachLineIsBilledOnceWhateverFails(t *testing.T) {
	t.Parallel()
	fake, connect := newFakeStripe(t)
	f := newFixture(t, connect(stripeKey))
	f.freezeNextMonth()
	rapid.Check(t, func(r *rapid.T) {
		ctx := t.Context()
		must(f.store.Pool.Exec(ctx, "UPDATE statement_exports SET state = 'sending', sent_through = 0"))
		fake.with(func() { fake.items = nil })
		for _, fates := range rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom([]fate{answered, answered, replyLost, failsAfter, throttled}), 1, 5), 0, 3).Draw(r, "attempts") {
			fake.daysLater(fates...)
			if err := f.Attempt(ctx, 1, 1); err != nil {
				require.Equal(r, export.Retrying, f.status(1).State)
			}
			if rapid.Bool().Draw(r, "the node died before it recorded anything") {
				must(f.store.Pool.Exec(ctx, "UPDATE statement_exports SET state = 'sending', sent_through = 0"))
			}
			// Other items push Headroom's to later pages.
			fake.with(func() { fake.add(fakeItem{Customer: "cus_acme"}) })
		}
		fake.daysLater()
		require.NoError(r, f.Attempt(ctx, 1, 1))
		require.Equal(r, acmeOnce, fake.billed())
		require.Equal(r, export.Sent, f.status(1).State)
	})
}

func TestTimeoutsRefusalsAndAnotherCustomer(t *testing.T) {
	t.Parallel()
	fake, connect := newFakeStripe(t)
	f, ctx := newFixture(t, connect(stripeKey)), t.Context()
	f.freezeNextMonth()

	err := export.New(f.store, f.statements, queue.New(f.store), connect("sk_test_wrong")).Attempt(ctx, 1, 1)
	assert.ErrorContains(t, err, "HEADROOM_STRIPE_KEY is wrong")
	assert.NotContains(t, err.Error()+f.status(1).Error, "sk_test")

	fake.daysLater(answered, hangs)
	limited, timeOut := context.WithCancel(ctx)
	go func() {
		<-fake.hanging
		timeOut()
	}()
	require.Error(t, f.Attempt(limited, 1, queue.MaxAttempts))
	assert.Equal(t, export.Failed, f.status(1).State)
	assert.Equal(t, acmeOnce[:1], fake.billed(), "Stripe has a line that Headroom never heard of")
	assert.Zero(t, f.act(export.Request{Action: export.Unmark, Month: "2027-03"}))
	assert.Equal(t, int64(1), f.act(export.Request{Action: export.Mark, Month: "2027-03"}), "only tokyo's: a failure is not swept away with the month")
	assert.Equal(t, int64(1), f.act(export.Request{Action: export.Mark, StatementID: 1}))
	assert.Zero(t, f.act(export.Request{Action: export.Send, StatementID: 1}))
	f.act(export.Request{Action: export.Unmark, StatementID: 1})

	fake.with(func() { fake.missing = "cus_typo" })
	must(f.SetCustomer(ctx, admin, "acme", "cus_typo"))
	f.act(export.Request{Action: export.Send, StatementID: 1})
	require.Error(t, f.Attempt(ctx, 1, 1))
	failing := must(f.Failing(ctx, admin, 0, 10))
	require.Len(t, failing, 1)
	assert.Equal(t, "failed cus_typo Stripe refused it: Unknown customer", string(failing[0].State)+" "+failing[0].CustomerID+" "+failing[0].Error)

	fake.daysLater()
	must(f.SetCustomer(ctx, admin, "acme", "cus_new"))
	f.act(export.Request{Action: export.Send, Month: "2027-03"})
	var nodes sync.WaitGroup
	for range 3 {
		nodes.Go(func() { assert.NoError(t, f.Attempt(ctx, 1, 1)) })
	}
	nodes.Wait()
	assert.Equal(t, []string{"cus_acme 49900", "cus_new 750", "cus_new -2025"}, fake.billed())
	assert.Zero(t, f.act(export.Request{Action: export.Send, StatementID: 1}))
	assert.Equal(t, export.Progress{Month: "2027-03", Statements: 2, Last: 2, Sent: 2, Marked: 1}, must(f.Progress(ctx, admin, "2027-03")))
}

func TestARestoreThatRenumbersStatementsBillsNothingTwice(t *testing.T) {
	t.Parallel()
	fake, connect := newFakeStripe(t)
	f, ctx := newFixture(t, connect(stripeKey)), t.Context()
	f.freezeNextMonth()
	require.NoError(t, f.Attempt(ctx, 1, 1))
	must(f.store.Pool.Exec(ctx, `
		SET LOCAL session_replication_role = replica;
		UPDATE statements SET id = 7, frozen_at = frozen_at + interval '9 days' WHERE id = 1;
		UPDATE statement_lines SET statement_id = 7 WHERE statement_id = 1;
		UPDATE statement_exports SET statement_id = 7, state = 'sending', sent_through = 0`))
	fake.daysLater()
	require.NoError(t, f.Attempt(ctx, 7, 1))
	assert.Equal(t, export.Sent, f.status(7).State)
	assert.Equal(t, acmeOnce, fake.billed())
}

// meddler lets something happen after an attempt has begun, and before it creates anything.
type meddler struct {
	export.Invoicer
	meanwhile func()
}

func (m *meddler) Tags(ctx context.Context, customer string, since time.Time) ([]string, error) {
	m.meanwhile()
	return m.Invoicer.Tags(ctx, customer, since)
}

func TestSendingCanBeStopped(t *testing.T) {
	t.Parallel()
	fake, connect := newFakeStripe(t)
	invoicer := &meddler{Invoicer: connect(stripeKey)}
	f, ctx := newFixture(t, invoicer), t.Context()
	f.freezeNextMonth()
	invoicer.meanwhile = func() { must(f.SetCustomer(ctx, admin, "acme", "cus_right")) }
	require.NoError(t, f.Attempt(ctx, 1, 1))
	assert.Equal(t, export.Failed, f.status(1).State)

	f.act(export.Request{Action: export.Send, StatementID: 1})
	fake.daysLater(throttled)
	require.Error(t, f.Attempt(ctx, 1, 1))
	require.Equal(t, export.Retrying, f.status(1).State, "setting the same customer again stops nothing")
	invoicer.meanwhile = func() { f.act(export.Request{Action: export.Mark, StatementID: 1}) }
	require.NoError(t, f.Attempt(ctx, 1, 2))
	assert.Equal(t, export.Marked, f.status(1).State)
	assert.Empty(t, fake.billed())
}

func TestAmountsAreInStripesMinorUnits(t *testing.T) {
	t.Parallel()
	for given, want := range map[string]int64{
		"739.00 USD": 73900, "-0.20 EUR": -20, "500 JPY": 500, "5 ISK": 500, "5 UGX": 500, "5.00 MGA": 5, "10.45 HUF": 1045, "5.124 KWD": 5124,
	} {
		amount, currency, _ := strings.Cut(given, " ")
		assert.Equal(t, want, must(export.MinorUnits(amount, currency)), given)
	}
	for amount, currency := range map[string]string{"5.20": "MGA", "1.005": "LYD", "100000000000000000.00": "USD"} {
		_, err := export.MinorUnits(amount, currency)
		assert.ErrorContains(t, err, "no exact amount")
	}
}
