package impact

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/insight/impact/store"
	"github.com/headroom/headroom/internal/plans"
)

// Kind is a way in which an edit hurts.
type Kind string

// The kinds of harm.
const (
	OverQuota       Kind = "over_quota"
	EndpointRefused Kind = "endpoint_refused"
	RateLimited     Kind = "rate_limited"
	WillRunOut      Kind = "will_run_out"
	MoreOverage     Kind = "more_overage"
	EndpointDearer  Kind = "endpoint_dearer"
	HigherPrice     Kind = "higher_price"
)

var gravestFirst = []Kind{OverQuota, EndpointRefused, RateLimited, WillRunOut, MoreOverage, EndpointDearer, HigherPrice}

// Report says whom an edit would hurt.
type Report struct {
	Accounts  int    `json:"accounts" doc:"Open accounts on the plan now."`
	Active    int    `json:"active" doc:"Those with recent usage."`
	Hurt      int    `json:"hurt" doc:"Those with at least one harm."`
	Unchecked int    `json:"unchecked" doc:"Accounts with recent usage that there was no time to check: the quietest."`
	Harms     []Harm `json:"harms" doc:"The gravest first."`
	// TighterLimits may refuse more than the report shows.
	TighterLimits []string `json:"tighter_limits" doc:"Limits that may refuse calls which pass today. Usage is kept by the quarter of an hour, so shorter bursts don't show among the harms."`
}

// Harm is the accounts that an edit hurts in one way.
type Harm struct {
	Kind     Kind      `json:"kind" enum:"over_quota,endpoint_refused,rate_limited,will_run_out,more_overage,endpoint_dearer,higher_price"`
	Accounts int       `json:"accounts"`
	Worst    []Account `json:"worst" doc:"At most 10."`
}

// Harmless reports whether every account was checked and none is hurt, nor
// may be by a tighter limit, whose harm to short bursts cannot be seen.
func (r Report) Harmless() bool {
	return r.Hurt == 0 && r.Unchecked == 0 && (len(r.TighterLimits) == 0 || r.Active == 0)
}

// assessment is the work of one report.
type assessment struct {
	*Service
	now           time.Time
	before, after plans.Plan
	found         map[Kind]map[int64]Account
}

// check looks for harm to a batch of accounts, in a fixed number of queries.
type check func(ctx context.Context, ids []int64) error

// add keeps the largest finding of each kind for an account.
func (a *assessment) add(kind Kind, id, amount int64, format string, args ...any) {
	if a.found[kind] == nil {
		a.found[kind] = map[int64]Account{}
	}
	if held, ok := a.found[kind][id]; !ok || amount > held.Amount {
		a.found[kind][id] = Account{id: id, Amount: amount, Detail: fmt.Sprintf(format, args...)}
	}
}

// Assess says whom saving the input as that plan would hurt. It fails where
// the input is not valid, or names a revision that is not the plan's.
func (s *Service) Assess(ctx context.Context, actor access.Actor, slug string, in plans.Input) (Report, error) {
	if _, err := plans.New(s.store).Get(ctx, actor, slug); err != nil {
		return Report{}, err
	}
	before, after, err := plans.Draft(ctx, s.store.DB(ctx), slug, in)
	if err != nil {
		return Report{}, err
	}
	// A bridging period is up to 46 days long, and may have ended as the evidence begins.
	now := s.store.Now()
	rows, err := s.queries(ctx).AccountListOnPlan(ctx, store.AccountListOnPlanParams{
		PlanID: before.ID, Now: now, FirstPeriod: now.AddDate(0, 0, -EndpointDays-47).Unix(),
	})
	if err != nil {
		return Report{}, fmt.Errorf("list accounts on plan: %w", err)
	}
	return s.assess(ctx, before, after, rows)
}

// AssessCustom says whether moving the account to a custom plan would hurt it.
func (s *Service) AssessCustom(ctx context.Context, actor access.Actor, account *accounts.Account, in accounts.CustomPlan) (Report, error) {
	if err := actor.Require(access.Read); err != nil {
		return Report{}, err
	}
	before, err := accounts.New(s.store).Plan(ctx, actor, account.Slug)
	if err != nil {
		return Report{}, err
	}
	in.Revision = new(int64(0))
	_, after, err := plans.Draft(ctx, s.store.DB(ctx), in.Slug, in.Input)
	if err != nil {
		return Report{}, err
	}
	return s.assess(ctx, before, after, []store.AccountListOnPlanRow{{ID: account.ID, Active: true}})
}

func (s *Service) assess(ctx context.Context, before, after plans.Plan, rows []store.AccountListOnPlanRow) (Report, error) {
	started := time.Now()
	catalog, err := endpoints.LoadCatalog(ctx, s.store.DB(ctx))
	if err != nil {
		return Report{}, err
	}
	a := &assessment{Service: s, now: s.store.Now(), before: before, after: after, found: map[Kind]map[int64]Account{}}
	var active []int64
	rise := priceRise(before, after)
	if rise != "" && before.ID == after.ID {
		rise += " It applies from the account's next period."
	}
	for _, row := range rows {
		if row.Active {
			active = append(active, row.ID)
		}
		if rise != "" {
			a.add(HigherPrice, row.ID, 0, "%s", rise)
		}
	}

	report := Report{Accounts: len(rows), Active: len(active), Harms: []Harm{}, TighterLimits: []string{}}
	checks := slices.Concat(a.quotaChecks(), a.endpointChecks(catalog))
	for _, limit := range tighter(before, after) {
		report.TighterLimits, checks = append(report.TighterLimits, limit.Name), append(checks, a.rateCheck(limit))
	}
	if report.Unchecked, err = a.run(ctx, checks, active, started); err != nil {
		return Report{}, err
	}
	err = a.fill(ctx, &report)
	return report, err
}

// run checks batches until its patience ends, and returns how many accounts are left.
func (a *assessment) run(ctx context.Context, checks []check, ids []int64, started time.Time) (left int, err error) {
	left = len(ids)
	for batch := range slices.Chunk(ids, a.batchSize) {
		if len(checks) > 0 && left < len(ids) && time.Since(started) >= a.patience {
			break
		}
		for _, check := range checks {
			if err := check(ctx, batch); err != nil {
				return 0, err
			}
		}
		left -= len(batch)
	}
	return left, nil
}

func (a *assessment) fill(ctx context.Context, report *Report) error {
	hurt := map[int64]bool{}
	for _, kind := range gravestFirst {
		var all []Account
		for id, account := range a.found[kind] {
			all, hurt[id] = append(all, account), true
		}
		if len(all) == 0 {
			continue
		}
		worst, err := a.worst(ctx, all)
		if err != nil {
			return err
		}
		report.Harms = append(report.Harms, Harm{Kind: kind, Accounts: len(all), Worst: worst})
	}
	report.Hurt = len(hurt)
	return nil
}
