package statements_test

import (
	"flag"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing/statements"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/plans"
)

var years = flag.Uint64("years", 1, "how many random years to bill, each from its own seed")

// The clocks of none of these change at the times of day that anchors have here.
var zones = []string{"UTC", "Europe/Berlin", "America/New_York", "Asia/Kathmandu", "America/St_Johns"}

// year plays random events against both the product and the models.
type year struct {
	fixture
	*rand.Rand
	offers   map[string][]*offer
	models   []*model
	arrivals []arrival
}

type arrival struct {
	at time.Time
	do func()
}

func TestARandomYearIsStatedExactlyOnce(t *testing.T) {
	t.Parallel()
	for seed := range *years {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			y := &year{fixture: newFixture(t), Rand: rand.New(rand.NewPCG(seed, 6)), offers: map[string][]*offer{}}
			for i := range 6 {
				y.open(i)
			}
			for end := y.clock.Now().AddDate(1, 0, 0); y.clock.Now().Before(end); {
				y.step()
			}
			for _, a := range y.arrivals {
				a.do()
			}
			y.clock.Advance(50 * day)
			y.freeze()
			y.check()
		})
	}
}

func pick[T any](y *year, from ...T) T { return from[y.IntN(len(from))] }

func (y *year) upTo(d time.Duration) time.Duration {
	return time.Second + time.Duration(y.Int64N(d.Milliseconds()))*time.Millisecond
}

func (y *year) decimal(most int64, digits int) string {
	minor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(digits)), nil).Int64()
	return big.NewRat(1+y.Int64N(most*minor), minor).FloatString(digits)
}

func (y *year) reprice(o *offer, currency string) {
	price := plans.Price{Currency: currency, Base: y.decimal(900, 3), OveragePerUnit: y.decimal(1, 5)}
	if y.IntN(3) > 0 {
		price.OveragePerUnit, price.OverageTiers = "", []plans.Tier{
			{UpTo: new(1 + y.Int64N(900)), PerUnit: y.decimal(1, 4)}, {UpTo: new(1000 + y.Int64N(2000)), PerUnit: y.decimal(1, 4)}, {PerUnit: y.decimal(1, 6)},
		}
	}
	y.plan(o.slug, o.quota, &price)
	o.prices = append(o.prices, plans.DatedPrice{SetAt: y.clock.Now(), Price: price})
}

func (y *year) newRule(m *model) accounts.Input {
	m.anchor, m.zone = time.Date(2027, 1, pick(y, 1, 9, 17, 29, 31), 14+y.IntN(6), 0, 0, 0, time.UTC), must(time.LoadLocation(pick(y, zones...)))
	return accounts.Input{BillingAnchor: &m.anchor, TimeZone: new(m.zone.String())}
}

func (y *year) open(i int) {
	y.clock.Advance(y.upTo(3 * day).Truncate(time.Second))
	currency := []string{"JPY", "USD", "KWD"}[i%3]
	if y.offers[currency] == nil {
		for n, quota := range []*plans.Quota{
			{Units: 1000, Overage: plans.Bill}, {Overage: plans.Bill}, {Units: 2500, Overage: plans.Bill},
			{Units: 700, Overage: plans.Bill, OverageCeiling: new(int64(1500))}, {Units: 2000, Overage: plans.Block},
		} {
			y.offers[currency] = append(y.offers[currency], &offer{slug: fmt.Sprintf("p%d-%d", i, n), quota: quota})
			y.reprice(y.offers[currency][n], currency)
		}
	}
	m := &model{slug: fmt.Sprint("a", i), digits: []int{0, 2, 3}[i%3], offers: y.offers[currency], start: y.clock.Now(), end: never}
	m.stints = []stint{{pick(y, m.offers...), m.start}}
	in := y.newRule(m)
	if i%4 == 1 {
		m.start = m.start.Add(40*day + y.upTo(20*day)).Truncate(time.Second)
		in.StartsAt = &m.start
	}
	if i%4 == 0 {
		m.end = m.start.Add(150*day + y.upTo(150*day))
		in.EndsAt = &m.end
	}
	m.id, y.models = y.account(m.slug, m.stints[0].slug, in), append(y.models, m)
}

func (y *year) step() {
	y.clock.Advance(y.upTo(22 * time.Hour))
	ctx, now, m := y.t.Context(), y.clock.Now(), pick(y, y.models...)
	y.arrivals = slices.DeleteFunc(y.arrivals, func(a arrival) bool {
		if a.at.After(now) {
			return false
		}
		a.do()
		return true
	})
	p := m.periodAt(now)
	switch roll := y.IntN(100); {
	case roll < 7:
		// No node runs in October.
		if now.Month() != time.October {
			y.freeze()
		}
	case roll < 9:
		kind, amount := pick(y, statements.Credit, statements.Debit), y.decimal(500, m.digits)
		must(y.Adjust(ctx, admin, m.slug, statements.AdjustmentInput{Kind: kind, Amount: amount, Reason: "Agreed"}))
		signed := rat(amount)
		if kind == statements.Credit {
			signed.Neg(signed)
		}
		m.adjust(signed)
	case roll < 12:
		y.reprice(pick(y, m.offers...), m.offers[0].prices[0].Currency)
	case !now.Before(m.end):
	case now.Before(m.start):
		if roll < 40 {
			y.give(m, now)
		}
	case roll < 15:
		must(y.accounts.Put(ctx, admin, m.slug, y.newRule(m)))
	case roll < 22:
		if m.stints[len(m.stints)-1].since.Before(now) {
			o, since := pick(y, m.offers...), pick(y, now, now, p.end, now.Add(y.upTo(9*day)))
			if o != m.stints[len(m.stints)-1].offer {
				must(y.accounts.ChangePlan(ctx, admin, m.slug, accounts.PlanChangeInput{Plan: o.slug, Effective: since.Format(time.RFC3339Nano)}))
				m.stints = append(m.stints, stint{o, since})
			}
		}
	case roll < 28:
		y.give(m, now)
	case roll < 30:
		if n := len(m.gifts); n > 0 && m.gifts[n-1].revoked == nil && m.gifts[n-1].to.After(now) {
			must(grants.New(y.store).Revoke(ctx, admin, m.gifts[n-1].id))
			m.gifts[n-1].revoked = &now
		}
	default:
		units := 1 + y.Int64N(1500)
		entry, arrive := y.call(m.id, units), m.call(now, units)
		y.arrivals = append(y.arrivals, arrival{now.Add(pick(y, 0, 0, 0, y.upTo(70*day))), func() {
			y.post(entry)
			arrive()
		}})
	}
}

func (y *year) give(m *model, now time.Time) {
	g := &gift{size: 1 + y.Int64N(2000), from: now.Add(pick(y, 0, y.upTo(12*day)))}
	g.to = g.from.Add(y.upTo(60 * day))
	in := grants.Input{Reason: "Asked for", ExtraUnits: g.size, StartsAt: &g.from, EndsAt: &g.to}
	if y.IntN(2) == 0 {
		g.price = y.decimal(80, m.digits)
		in.Price = &g.price
	}
	if g.from.Before(m.end) {
		g.id, m.gifts = must(grants.New(y.store).Submit(y.t.Context(), admin, m.id, in)).Grant.ID, append(m.gifts, g)
	}
}

func (y *year) freeze() {
	require.NoError(y.t, y.Freeze(y.t.Context(), caughtUp))
	for _, m := range y.models {
		m.freeze(y.clock.Now())
	}
}

func (y *year) check() {
	kinds := map[statements.LineKind]bool{}
	for _, m := range y.models {
		var (
			got    []bill
			stated int64
		)
		for _, s := range y.statements(m.slug) {
			b := bill{s.PeriodStart, s.PeriodEnd, s.Classes, s.BaseAmount, s.GrantsAmount, s.OverageAmount, s.AdjustmentsAmount, s.TotalAmount}
			if s.Kind == statements.OfAdjustments {
				b.Start, b.End = time.Time{}, time.Time{}
			}
			got, stated = append(got, b), stated+s.Units
			lines := rat("")
			for _, l := range s.Lines {
				amount, _ := new(big.Rat).SetString(l.Amount)
				if lines, kinds[l.Kind] = add(lines, amount), true; l.Kind == statements.LateUsage {
					stated += must(strconv.ParseInt(l.Quantity, 10, 64))
				}
			}
			assert.Equal(y.t, s.TotalAmount, lines.FloatString(m.digits), "the lines of statement %d", s.Number)
		}
		require.Equal(y.t, m.want, got, m.slug)
		assert.Equal(y.t, m.used, stated, "the units of %s", m.slug)
	}
	all := y.statements("")
	assert.EqualValues(y.t, len(all), all[len(all)-1].Number)
	assert.Len(y.t, kinds, 6, "the year has every kind of line")
}
