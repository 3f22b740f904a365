package statements_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing/statements"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/plans"
)

func TestAdjustmentsAreChecked(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	f.account("acme", "pro", accounts.Input{})
	type input = statements.AdjustmentInput
	for want, in := range map[string]input{
		"kind must be credit or debit":               {Kind: statements.LateUsage, Amount: "1", Reason: "r"},
		"amount is required":                         {Kind: "credit", Reason: "r"},
		"amount must be a decimal":                   {Kind: "credit", Amount: "-1", Reason: "r"},
		"amount must be more than 0":                 {Kind: "credit", Amount: "0.00", Reason: "r"},
		"amount must have at most 2 decimals in USD": {Kind: "credit", Amount: "1.005", Reason: "r"},
		"reason is required":                         {Kind: "debit", Amount: "1", Reason: " "},
		"reason must be one line":                    {Kind: "debit", Amount: "1", Reason: "a\x00"},
		"reason must be at most":                     {Kind: "debit", Amount: "1", Reason: strings.Repeat("a", 301)},
		"at must be in one of":                       {Kind: "debit", Amount: "1", Reason: "r", At: new(at("2027-04-01T00:00:00Z"))},
		"at must be in":                              {Kind: "debit", Amount: "1", Reason: "r", At: new(at("0001-01-01T00:00:00Z"))},
	} {
		_, err := f.Adjust(ctx, admin, "acme", in)
		require.ErrorContains(t, err, want)
		assert.True(t, fault.Is(err, fault.Invalid), want)
	}
	_, err := f.Adjust(ctx, access.Actor{Role: access.Manager}, "acme", input{Kind: "credit", Amount: "1", Reason: "r"})
	assert.True(t, fault.Is(err, fault.Forbidden))
	assert.Empty(t, f.acmeAdjustments())

	made := must(f.Adjust(ctx, access.Actor{Role: access.Billing}, "acme", input{Kind: " Credit", Amount: " 150.500 ", Reason: " Outage "}))
	assert.Equal(t, []statements.Adjustment{made}, f.acmeAdjustments())
	f.freezeAt("2027-04-02T00:00:00Z")
	march := f.statements("acme")[0]
	assert.Equal(t, "Credit for 1 Mar to 31 Mar 2027: Outage | 1 | -150.50", described(march)[1])
	assert.Equal(t, "-50.50", march.TotalAmount)
	assert.Equal(t, &march.ID, f.acmeAdjustments()[0].StatementID)
}

func TestACreditFixesTheAccountsCurrency(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	f.plan("free", nil, nil)
	f.plan("euro", nil, &plans.Price{Currency: "EUR"})
	f.account("acme", "free", accounts.Input{})
	credit := statements.AdjustmentInput{Kind: statements.Credit, Amount: "5", Reason: "Welcome"}
	_, err := f.Adjust(ctx, admin, "acme", credit)
	require.ErrorContains(t, err, "no currency")

	change := must(f.accounts.ChangePlan(ctx, admin, "acme", accounts.PlanChangeInput{Plan: "pro", Effective: accounts.EffectiveNextPeriod}))
	must(f.Adjust(ctx, admin, "acme", credit))
	must(f.accounts.CancelPlanChange(ctx, admin, "acme", change.ID))
	_, err = f.accounts.ChangePlan(ctx, admin, "acme", accounts.PlanChangeInput{Plan: "euro", Effective: accounts.EffectiveNow})
	require.ErrorContains(t, err, "billed in USD")
	f.freezeAt("2027-04-02T00:00:00Z")
	assert.Equal(t, "USD", f.statements("acme")[0].Currency)
}

func TestMonthEndListsAndWhoMayReadThem(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	f.plan("yen", &plans.Quota{Units: 10}, &plans.Price{Currency: "JPY", Base: "3000"})
	acme, yen := f.account("acme", "pro", accounts.Input{}), f.account("yen", "yen", accounts.Input{})
	f.account("later", "pro", accounts.Input{BillingAnchor: new(at("2027-03-20T00:00:00Z"))})
	f.account("waits", "pro", accounts.Input{BillingAnchor: new(at("2027-03-02T00:00:00Z"))})
	f.freezeAt("2027-04-05T00:00:00Z")
	f.use(acme, 6000)
	f.use(yen, 15)
	f.freezeAt("2027-05-02T01:00:00Z")
	must(f.Adjust(ctx, admin, "acme", statements.AdjustmentInput{Kind: statements.Debit, Amount: "1", Reason: "Fee"}))

	month := must(f.MonthEnd(ctx, admin, " 2027-4 "))
	require.Len(t, month.Totals, 2)
	assert.Equal(t, []string{"3000", "150.00"}, []string{month.Totals[0].TotalAmount, month.Totals[1].TotalAmount})
	month.Totals = nil
	assert.Equal(t, statements.MonthEnd{
		Month: "2027-04", Open: 1, Waiting: 1, Frozen: 2, BigChanges: 1, WithUnbilled: 1, WaitingAdjustments: 1, HeldUp: []statements.HeldUp{},
	}, month)
	assert.EqualValues(t, 2, must(f.MonthEnd(ctx, admin, "2027-05")).Earlier)
	_, mistyped := f.MonthEnd(ctx, admin, "April")
	assert.ErrorContains(t, mistyped, "month must be a year and a month", "and no other month is shown in its place")

	first, next, err := f.Unfrozen(ctx, admin, "2027-04", "", 1)
	require.NoError(t, err)
	second, next, err := f.Unfrozen(ctx, admin, "2027-04", next, 1)
	require.NoError(t, err)
	assert.Equal(t, []any{"waits", true, "later", false, ""}, []any{first[0].Account, first[0].Waiting, second[0].Account, second[0].Waiting, next})

	for want, filter := range map[string]statements.Filter{
		"acme": {Month: "2027-04", Only: statements.OnlyBigChanges}, "yen": {Only: statements.OnlyUnbilled, Currency: "jpy"},
	} {
		page, _, err := f.List(ctx, admin, filter, "", 0)
		require.NoError(t, err)
		require.Len(t, page, 1)
		assert.Equal(t, want, page[0].Account)
	}
	_, _, err = f.List(ctx, admin, statements.Filter{Month: "April", Currency: "\x00", Only: "x"}, "", 0)
	assert.Len(t, fault.From(err).Fields, 3)

	partner := access.Actor{Role: access.Partner, Accounts: map[int64]access.Membership{acme: access.Reader}}
	newest, next, err := f.List(ctx, partner, statements.Filter{Account: "acme"}, "", 1)
	require.NoError(t, err)
	older, next, err := f.List(ctx, partner, statements.Filter{Account: "acme"}, next, 1)
	require.NoError(t, err)
	assert.Equal(t, []string{"2027-04", "2027-03", ""}, []string{newest[0].Month, older[0].Month, next})
	_, err = f.Get(ctx, partner, f.statements("yen")[0].ID)
	assert.True(t, fault.Is(err, fault.NotFound))
	_, _, err = f.List(ctx, partner, statements.Filter{}, "", 0)
	assert.True(t, fault.Is(err, fault.Forbidden))
	_, _, err = f.Adjustments(ctx, partner, statements.AdjustmentFilter{Account: "yen"}, "", 0)
	assert.True(t, fault.Is(err, fault.NotFound))
}
