package reports

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/insight/reports/store"
	"github.com/headroom/headroom/internal/sheet/table"
)

// FreeUnits lists the grants of extra units that had no price, the largest
// first. A grant belongs to the month, in UTC, that it starts in.
var FreeUnits = &Report[Giver, Gift]{
	About: About{
		Name: "free-units", Title: "Free units given", Span: Months,
		Question: "Who gives units away, and what would they have cost as overage?",
	},
	build: recipe[Giver, Gift]{
		rows:     (*Service).gifts,
		rowOrder: func(a, b Gift) int { return cmp.Or(cmp.Compare(b.Given, a.Given), cmp.Compare(b.GrantID, a.GrantID)) },
		groupOf:  func(r *Gift) groupKey { return groupKey{strconv.FormatInt(r.manager(), 10), r.Tier, r.Currency} },
		add:      (*Giver).add,
		groupOrder: func(a, b Giver) int {
			return cmp.Or(cmp.Compare(b.Given, a.Given), cmp.Compare(a.manager(), b.manager()), cmp.Compare(a.Tier, b.Tier), cmp.Compare(a.Currency, b.Currency))
		},
	}.build,
	groupColumns: []table.Column[Giver]{
		{Name: "manager_id", Cell: func(r *Giver) table.Cell { return table.Optional(r.ManagerID, table.Int) }},
		{Name: "manager", Cell: func(r *Giver) table.Cell { return table.Text(r.Manager) }},
		{Name: "tier", Cell: func(r *Giver) table.Cell { return table.Text(r.Tier) }},
		{Name: "currency", Cell: func(r *Giver) table.Cell { return table.Text(r.Currency) }},
		{Name: "grants", Cell: func(r *Giver) table.Cell { return table.Int(r.Grants) }},
		{Name: "given", Cell: func(r *Giver) table.Cell { return table.Int(r.Given) }},
		{Name: "used", Cell: func(r *Giver) table.Cell { return table.Int(r.Used) }},
		{Name: "given_value", Cell: func(r *Giver) table.Cell { return table.Decimal(r.GivenValue) }},
		{Name: "used_value", Cell: func(r *Giver) table.Cell { return table.Decimal(r.UsedValue) }},
	},
	rowColumns: []table.Column[Gift]{
		{Name: "grant_id", Cell: func(r *Gift) table.Cell { return table.Int(r.GrantID) }},
		{Name: "account", Cell: func(r *Gift) table.Cell { return table.Text(r.Account) }},
		{Name: "account_name", Cell: func(r *Gift) table.Cell { return table.Text(r.AccountName) }},
		{Name: "starts_at", Cell: func(r *Gift) table.Cell { return table.Time(r.StartsAt) }},
		{Name: "manager_id", Cell: func(r *Gift) table.Cell { return table.Optional(r.ManagerID, table.Int) }},
		{Name: "manager", Cell: func(r *Gift) table.Cell { return table.Text(r.Manager) }},
		{Name: "tier", Cell: func(r *Gift) table.Cell { return table.Text(r.Tier) }},
		{Name: "currency", Cell: func(r *Gift) table.Cell { return table.Text(r.Currency) }},
		{Name: "given", Cell: func(r *Gift) table.Cell { return table.Int(r.Given) }},
		{Name: "used", Cell: func(r *Gift) table.Cell { return table.Int(r.Used) }},
		{Name: "given_value", Cell: func(r *Gift) table.Cell { return table.Decimal(r.GivenValue) }},
		{Name: "used_value", Cell: func(r *Gift) table.Cell { return table.Decimal(r.UsedValue) }},
	},
}

// Giving is free units and their worth, at the overage price in force when each
// grant started and from that price's first tier.
type Giving struct {
	ManagerID  *int64 `json:"manager_id,string" doc:"The grant's author. Null for a token without an owner."`
	Manager    string `json:"manager"`
	Tier       string `json:"tier" doc:"The burst tier's name. Empty for a custom grant."`
	Currency   string `json:"currency" doc:"Empty for accounts that have never had a price."`
	Given      int64  `json:"given"`
	Used       int64  `json:"used"`
	GivenValue string `json:"given_value"`
	UsedValue  string `json:"used_value"`
}

// Gift is one grant. Its start is in the account's zone.
type Gift struct {
	GrantID int64 `json:"grant_id,string"`
	Subject
	StartsAt time.Time `json:"starts_at"`
	Giving
}

// Giver sums the grants of one manager and tier in one currency.
type Giver struct {
	Giving
	Grants int64 `json:"grants"`
}

// manager is 0 for none.
func (g *Giving) manager() int64 { return *cmp.Or(g.ManagerID, new(int64)) }

func (g *Giver) add(r *Gift) error {
	g.ManagerID, g.Manager, g.Tier, g.Currency = r.ManagerID, r.Manager, r.Tier, r.Currency
	g.Grants, g.Given, g.Used = g.Grants+1, g.Given+r.Given, g.Used+r.Used
	return errors.Join(billing.AddTo(r.Currency, &g.GivenValue, r.GivenValue), billing.AddTo(r.Currency, &g.UsedValue, r.UsedValue))
}

func (s *Service) gifts(ctx context.Context, sel *selection, b batch) ([]Gift, error) {
	grants, err := s.queries(ctx).GrantListFree(ctx, store.GrantListFreeParams{Accounts: b.ids, Since: sel.from, Until: sel.to.AddDate(0, 1, 0)})
	if err != nil {
		return nil, fmt.Errorf("list free grants: %w", err)
	}
	wanted := make([]billing.AccountPeriod, len(grants))
	for i, g := range grants {
		account := b.byID[g.AccountID]
		wanted[i] = billing.AccountPeriod{Account: account, Period: account.Calendar.At(g.StartsAt)}
	}
	priced, err := s.billing.PricePeriods(ctx, wanted)
	if err != nil {
		return nil, err
	}
	gifts := make([]Gift, len(grants))
	for i, g := range grants {
		p := &priced[i]
		given, givenErr := p.Worth(g.ExtraUnits, g.StartsAt)
		used, usedErr := p.Worth(g.Units, g.StartsAt)
		if err := errors.Join(givenErr, usedErr); err != nil {
			return nil, fmt.Errorf("value grant %d: %w", g.ID, err)
		}
		gifts[i] = Gift{GrantID: g.ID, Subject: subjectOf(p.Account), StartsAt: g.StartsAt.In(p.Account.Calendar.Zone(g.StartsAt)), Giving: Giving{
			ManagerID: g.AuthorID, Manager: g.AuthorName, Tier: g.TierName, Currency: given.Currency,
			Given: g.ExtraUnits, Used: g.Units, GivenValue: given.TotalAmount, UsedValue: used.TotalAmount,
		}}
	}
	return gifts, nil
}
