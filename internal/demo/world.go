package demo

import (
	"context"
	"math"
	"slices"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/plans"
)

// world is the policy as it stands, with whatever a visitor has changed.
type world struct {
	endpoints *endpoints.Table
	plans     map[int64]*plans.Plan
	customers []*customer
}

// customer is a partner and its records.
type customer struct {
	*partner
	account *accounts.Account
	// keys holds the oldest active key of each name.
	keys   map[string]keys.Key
	grants []grants.Grant
	// monthlyUnits is the partner's demand, which no edit of a plan changes.
	monthlyUnits float64
}

func (b *builder) loadWorld(ctx context.Context) (*world, error) {
	table, err := endpoints.Load(ctx, b.tx)
	if err != nil {
		return nil, err
	}
	w := &world{endpoints: table, plans: map[int64]*plans.Plan{}}
	allPlans, err := plans.Load(ctx, b.tx, nil)
	if err != nil {
		return nil, err
	}
	for i := range allPlans {
		w.plans[allPlans[i].ID] = &allPlans[i]
	}
	ids, err := accounts.Select(ctx, b.tx, accounts.Selection{Archived: true, Most: math.MaxInt})
	if err != nil {
		return nil, err
	}
	allAccounts, err := accounts.Load(ctx, b.tx, ids)
	if err != nil {
		return nil, err
	}
	quotas := map[string]float64{}
	for _, o := range offers() {
		quotas[o.slug] = float64(o.Quota.Units)
	}
	byID := map[int64]*customer{}
	for i := range allAccounts {
		account := &allAccounts[i]
		if n := slices.IndexFunc(partners, func(p partner) bool { return p.slug() == account.Slug }); n >= 0 {
			p := &partners[n]
			byID[account.ID] = &customer{partner: p, account: account, keys: map[string]keys.Key{}, monthlyUnits: p.pace * quotas[p.plan]}
			w.customers = append(w.customers, byID[account.ID])
		}
	}
	allGrants, err := grants.Load(ctx, b.tx, ids, b.now.Add(-companyAge))
	if err != nil {
		return nil, err
	}
	for _, g := range allGrants {
		if c := byID[g.AccountID]; c != nil {
			c.grants = append(c.grants, g)
		}
	}
	return w, keys.Load(ctx, b.tx, nil, func(key keys.Key, _ []keys.Secret) {
		if c := byID[key.AccountID]; c != nil && key.StateAt(b.now) == keys.Active {
			if other, ok := c.keys[key.Name]; !ok || key.ID < other.ID {
				c.keys[key.Name] = key
			}
		}
	})
}
