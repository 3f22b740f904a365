package billing_test

import (
	"fmt"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/period"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage"
)

const day = 24 * time.Hour

// april has 30 days.
var april = time.Date(2027, time.April, 1, 0, 0, 0, 0, time.UTC)

// inApril returns the basis of an old account that is on the first price all
// month. Plans and prices are numbered from 1.
func inApril(prices ...plans.Price) billing.Basis {
	since := april.AddDate(-1, 0, 0)
	account := &accounts.Account{
		StartsAt: since, Calendar: period.New(period.Rule{Anchor: april, Zone: time.UTC}),
		Stints: []accounts.Stint{{PlanID: 1, Since: since}},
	}
	b := billing.Basis{Account: account, Period: account.Calendar.At(april), Plans: map[int64]*plans.Plan{}}
	for i, price := range prices {
		id := int64(i + 1)
		b.Plans[id] = &plans.Plan{ID: id, Prices: []plans.DatedPrice{{ID: id, SetAt: since, Price: price}}}
	}
	return b
}

func changePlan(b billing.Basis, planID int64, at time.Time) {
	b.Account.Stints[len(b.Account.Stints)-1].Until = at
	b.Account.Stints = append(b.Account.Stints, accounts.Stint{PlanID: planID, Since: at})
}

func overage(priceID, units int64) usage.PricedUnits {
	return usage.PricedUnits{Tariff: usage.Tariff{Price: priceID}, Units: units}
}

func price(t require.TestingT, b billing.Basis) billing.Charges {
	charges, err := billing.Price(b)
	require.NoError(t, err)
	return charges
}

func TestOverageIsRoundedOnceHalfUp(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		currency, perUnit string
		units             int64
		want              string
	}{
		{"USD", "0.005", 1, "0.01"},
		{"USD", "0.004999999999999", 1, "0.00"},
		{"USD", "0.005", 5, "0.03"},
		{"USD", "1.005", 1, "1.01"},
		{"USD", "0.0004", -1, "0.00"},
		{"JPY", "0.5", 5, "3"},
		{"KWD", "0.0005", 1, "0.001"},
		{"EUR", "999999999999999.999999999999999", 1e12, "1000000000000000000000000000.00"},
	} {
		b := inApril(plans.Price{Currency: c.currency, Base: "0", OveragePerUnit: c.perUnit})
		b.Overage = []usage.PricedUnits{overage(1, c.units)}
		assert.Equal(t, c.want, price(t, b).OverageAmount, "%+v", c)
	}
}

func TestTiersCountOnAcrossAChangeOfPlan(t *testing.T) {
	t.Parallel()
	tiered := plans.Price{Currency: "USD", Base: "0", OverageTiers: []plans.Tier{{UpTo: new(int64(100)), PerUnit: "1"}, {PerUnit: "0.10"}}}
	b := inApril(plans.Price{}, tiered)
	b.Overage = []usage.PricedUnits{overage(1, 90), overage(2, 30)}
	assert.Equal(t, "12.00", price(t, b).OverageAmount)
}

func TestBaseIsProratedByTime(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		change func(*billing.Basis)
		want   string
	}{
		"whole":          {func(*billing.Basis) {}, "300.00"},
		"suspended":      {func(b *billing.Basis) { b.Account.Suspended = true }, "300.00"},
		"starts":         {func(b *billing.Basis) { b.Account.StartsAt = april.Add(20 * day) }, "100.00"},
		"ends":           {func(b *billing.Basis) { b.Account.EndsAt = new(april.Add(12 * time.Hour)) }, "5.00"},
		"ended before":   {func(b *billing.Basis) { b.Account.EndsAt = &april }, "0.00"},
		"changes plan":   {func(b *billing.Basis) { changePlan(*b, 2, april.Add(10*day)) }, "700.00"},
		"changes after":  {func(b *billing.Basis) { changePlan(*b, 2, b.Period.End) }, "300.00"},
		"created midway": {func(b *billing.Basis) { b.Account.Stints[0].Since = april.Add(9 * day) }, "300.00"},
		"new price waits for the next period": {func(b *billing.Basis) {
			b.Plans[1].Prices = append(b.Plans[1].Prices, plans.DatedPrice{ID: 3, SetAt: april.Add(day), Price: b.Plans[2].Prices[0].Price})
		}, "300.00"},
		"bridges to the 21st": {func(b *billing.Basis) {
			// 20 days, of the 31 from 21 March to 21 April.
			b.Account.Calendar = b.Account.Calendar.With(period.Rule{Anchor: april.Add(20 * day), Zone: time.UTC}, april.Add(-day))
			b.Period = b.Account.Calendar.At(april)
		}, "193.55"},
	} {
		b := inApril(plans.Price{Currency: "USD", Base: "300"}, plans.Price{Currency: "USD", Base: "900"})
		c.change(&b)
		assert.Equal(t, c.want, price(t, b).BaseAmount, name)
	}
}

func TestAGrantIsBilledInThePeriodInWhichItStarts(t *testing.T) {
	t.Parallel()
	b := inApril(plans.Price{})
	b.Currency, b.Account.EndsAt = "JPY", new(april.Add(20*day))
	b.Grants = []grants.Grant{
		{Price: new("1"), StartsAt: april},
		{Price: new("19.5"), StartsAt: april.Add(day), RevokedAt: new(april.Add(2 * day))},
		{StartsAt: april},
		{Price: new("100"), StartsAt: april.Add(-time.Millisecond)},
		{Price: new("200"), StartsAt: b.Period.End},
		{Price: new("400"), StartsAt: april.Add(2 * day), RevokedAt: new(april.Add(day))},
		{Price: new("800"), StartsAt: april.Add(21 * day)},
	}
	assert.Equal(t, billing.Amounts{Currency: "JPY", BaseAmount: "0", GrantsAmount: "21", OverageAmount: "0", TotalAmount: "21"}, price(t, b).Amounts)
}

func TestWhatCannotBePricedIsAnError(t *testing.T) {
	t.Parallel()
	b := inApril(plans.Price{Currency: "USD", Base: "1"}, plans.Price{Currency: "EUR", Base: "1"})
	b.Overage = []usage.PricedUnits{overage(7, 1)}
	_, err := billing.Price(b)
	require.ErrorContains(t, err, "price 7")

	b.Overage = nil
	changePlan(b, 2, april.Add(day))
	_, err = billing.Price(b)
	require.ErrorContains(t, err, "both USD and EUR")
}

// tierOf returns the tier and the price of a period's nth unit of overage.
func tierOf(p plans.Price, n int64) (int, string) {
	for i, tier := range p.OverageTiers {
		if tier.UpTo == nil || n <= *tier.UpTo {
			return i, tier.PerUnit
		}
	}
	return 0, p.OveragePerUnit
}

// The model holds prices as whole millionths, walks the month hour by hour and
// the overage unit by unit, and rounds by integer division.
func TestPriceEqualsExactFractions(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		digits := map[string]int{"JPY": 0, "USD": 2, "KWD": 3}
		code := rapid.SampledFrom([]string{"JPY", "USD", "KWD"}).Draw(t, "currency")
		millionths := map[string]int64{}
		decimal := rapid.Custom(func(t *rapid.T) string {
			n := rapid.Int64Range(0, 99_999).Draw(t, "digits") * rapid.SampledFrom([]int64{1, 500, 5000, 500_000}).Draw(t, "scale")
			text := fmt.Sprintf("%d.%06d", n/1e6, n%1e6)
			millionths[text] = n
			return text
		})
		prices := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) plans.Price {
			p := plans.Price{Currency: code, Base: decimal.Draw(t, "base")}
			if rapid.Bool().Draw(t, "flat") {
				p.OveragePerUnit = decimal.Draw(t, "per unit")
				return p
			}
			var upTo int64
			for range rapid.IntRange(0, 3).Draw(t, "tiers") {
				upTo += rapid.Int64Range(1, 40).Draw(t, "width")
				p.OverageTiers = append(p.OverageTiers, plans.Tier{UpTo: new(upTo), PerUnit: decimal.Draw(t, "per unit")})
			}
			p.OverageTiers = append(p.OverageTiers, plans.Tier{PerUnit: decimal.Draw(t, "per unit")})
			return p
		}), 1, 4).Draw(t, "prices")

		const hours = 30 * 24
		hour := func(n int) time.Time { return april.Add(time.Duration(n) * time.Hour) }
		b := inApril(prices...)
		b.Currency = code
		opens := rapid.IntRange(-200, hours).Draw(t, "opens")
		closes := opens + rapid.IntRange(0, 2*hours).Draw(t, "open for")
		b.Account.StartsAt, b.Account.EndsAt = hour(opens), new(hour(closes))
		since := []int{-1000}
		for i := range prices {
			if i > 0 {
				since = append(since, max(since[i-1], -50)+rapid.IntRange(1, 300).Draw(t, "stint"))
				changePlan(b, int64(i+1), hour(since[i]))
			}
			b.Overage = append(b.Overage, overage(int64(i+1), rapid.Int64Range(0, 60).Draw(t, "overage")))
		}

		minor := func(millionths, times, over int64) int64 {
			n := new(big.Int).Mul(big.NewInt(2*millionths*times), new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(digits[code])), nil))
			return n.Div(n.Add(n, big.NewInt(over*1e6)), big.NewInt(2*over*1e6)).Int64()
		}
		var base, over, count int64
		for i, p := range prices {
			var held int64
			for h := range hours {
				if h >= opens && h < closes && h >= since[i] && (i == len(prices)-1 || h < since[i+1]) {
					held++
				}
			}
			base += minor(millionths[p.Base], held, hours)
			byTier := map[int]int64{}
			for range b.Overage[i].Units {
				count++
				tier, perUnit := tierOf(p, count)
				byTier[tier] += millionths[perUnit]
			}
			for _, exact := range byTier {
				over += minor(exact, 1, 1)
			}
		}
		written := func(minor int64) string {
			text := fmt.Sprintf("%0*d", digits[code]+1, minor)
			point := len(text) - digits[code]
			return strings.TrimSuffix(text[:point]+"."+text[point:], ".")
		}
		require.Equal(t, billing.Amounts{
			Currency: code, BaseAmount: written(base), GrantsAmount: written(0), OverageAmount: written(over), TotalAmount: written(base + over),
		}, price(t, b).Amounts)
	})
}
