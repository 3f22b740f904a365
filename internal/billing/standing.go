package billing

import (
	"context"
	"fmt"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/internal/usage/series"
)

// Standing is how an account stands now, in its current period.
type Standing struct {
	Account *accounts.Account
	// Plan is the plan in force. Standings may share it.
	Plan *plans.Plan
	Usage
	// Allowance is nil on an unlimited plan.
	Allowance *Allowance
	// Grants are those that are live and unspent, oldest first.
	Grants []LiveGrant
	// Coming are the grants that are yet to start, oldest first.
	Coming []grants.Grant
	// Plans holds, by id, at least those of the account's stints.
	Plans map[int64]*plans.Plan
	// CappedByKey is the units that count against each key's cap, by key id.
	CappedByKey map[int64]int64
	// RecentRefusals are those of about the last hour, the most frequent first.
	RecentRefusals []series.Refusal
}

// Allowance is what an account may use in a period before overage.
type Allowance struct {
	// Quota is the plan's part, prorated if the period bridges a change of calendar.
	Quota int64
	// Total is Quota, what grants gave in this period, and what the live grants
	// that all keys share have left.
	Total int64
	// Left is what of Total can still be spent.
	Left int64
	// OverageLeft is how much overage may follow: 0 if the plan blocks, and nil
	// if it bills without a ceiling.
	OverageLeft *int64
}

// Exhausted reports whether calls that cost anything are now refused.
func (a *Allowance) Exhausted() bool {
	return a.Left == 0 && a.OverageLeft != nil && *a.OverageLeft == 0
}

// LiveGrant is a grant that still has something to give. A partner is not shown
// its reason or author.
type LiveGrant struct {
	grants.Grant
	UnitsLeft int64
}

// Standings returns the standing of each account, in the same order and in a
// fixed number of queries.
func (s *Service) Standings(ctx context.Context, actor access.Actor, list []accounts.Account) ([]Standing, error) {
	now := s.store.Now()
	ids, priced := make([]int64, len(list)), make([]Priced, len(list))
	for i := range list {
		ids[i], priced[i] = list[i].ID, unpriced(&list[i], list[i].Calendar.At(now))
	}
	// This checks that the actor may read every one of the accounts.
	refusals, err := s.series.RecentRefusals(ctx, actor, ids)
	if err != nil {
		return nil, err
	}
	if err := s.fill(ctx, priced); err != nil {
		return nil, err
	}
	live, err := s.liveGrants(ctx, actor, priced, now)
	if err != nil {
		return nil, err
	}
	standings := make([]Standing, len(priced))
	for i := range priced {
		one, id := &priced[i], ids[i]
		plan := one.PlanAt(now)
		standings[i] = Standing{
			Account: one.Account, Plan: plan, Usage: one.Usage(),
			Grants: live[id], CappedByKey: one.Totals.CappedByKey, RecentRefusals: refusals[id], Plans: one.Plans,
		}
		standings[i].Allowance = standings[i].AllowanceUnder(plan.Quota)
		for _, g := range one.Grants {
			if g.StartsAt.After(now) && g.RevokedAt == nil {
				standings[i].Coming = append(standings[i].Coming, shownTo(actor, g))
			}
		}
	}
	return standings, nil
}

// Standing returns the standing of one account.
func (s *Service) Standing(ctx context.Context, actor access.Actor, account *accounts.Account) (Standing, error) {
	standings, err := s.Standings(ctx, actor, []accounts.Account{*account})
	if err != nil {
		return Standing{}, err
	}
	return standings[0], nil
}

func (s *Service) liveGrants(ctx context.Context, actor access.Actor, priced []Priced, now time.Time) (map[int64][]LiveGrant, error) {
	var (
		started  []grants.Grant
		counters []usage.Counter
	)
	for i := range priced {
		for _, g := range priced[i].Grants {
			if end := g.End(); !g.StartsAt.After(now) && (end.IsZero() || end.After(now)) {
				started = append(started, g)
				counters = append(counters,
					usage.Counter{Account: g.AccountID, Kind: usage.GrantUnits, Ref: g.ID},
					usage.Counter{Account: g.AccountID, Kind: usage.GrantTokens, Ref: g.ID})
			}
		}
	}
	used, err := usage.NewLedger(s.store.DB(ctx), s.store.Now).Rows(ctx, counters)
	if err != nil {
		return nil, fmt.Errorf("read what grants have given: %w", err)
	}
	live := map[int64][]LiveGrant{}
	for i, g := range started {
		unitsLeft, tokensLeft := max(0, g.ExtraUnits-used[2*i].Total), g.BurstTokens-used[2*i+1].Total
		if unitsLeft > 0 || tokensLeft > 0 || g.RefillMilliPerSecond > 0 {
			live[g.AccountID] = append(live[g.AccountID], LiveGrant{Grant: shownTo(actor, g), UnitsLeft: unitsLeft})
		}
	}
	return live, nil
}

func shownTo(actor access.Actor, g grants.Grant) grants.Grant {
	if !actor.Can(access.Read) {
		g.Reason, g.AuthorID = "", nil
	}
	return g
}

// AllowanceUnder returns the allowance that a quota would leave the account now. It is nil for none.
func (s *Standing) AllowanceUnder(quota *plans.Quota) *Allowance {
	if quota == nil {
		return nil
	}
	var grantsLeft int64
	for _, g := range s.Grants {
		if g.KeyID == nil {
			grantsLeft += g.UnitsLeft
		}
	}
	a := &Allowance{Quota: s.Account.Calendar.At(s.PeriodStart).Prorate(quota.Units)}
	a.Total = a.Quota + s.Granted + grantsLeft
	a.Left = max(0, a.Quota-s.Included) + grantsLeft
	switch {
	case quota.Overage != plans.Bill:
		a.OverageLeft = new(int64(0))
	case quota.OverageCeiling != nil:
		a.OverageLeft = new(max(0, *quota.OverageCeiling-s.Overage))
	}
	return a
}
