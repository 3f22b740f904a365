package grants

import (
	"context"
	"fmt"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/grants/store"
	"github.com/headroom/headroom/internal/postgres"
)

// Cause is why a grant waits for an admin.
type Cause string

// The causes. Where several hold, the first is given.
const (
	NoOwner      Cause = "token_has_no_owner"
	TierIsGated  Cause = "tier_needs_approval"
	CustomBurst  Cause = "custom_burst"
	StackedBurst Cause = "stacked_burst"
	OverBudget   Cause = "over_budget"
	// PartnerAsked marks a partner's request, which a manager may answer too.
	PartnerAsked Cause = "partner_asked"
)

// stackedBursts is how many other bursts a manager's must overlap to need an admin.
const stackedBursts = 2

// Draft is what submitting a grant would do.
type Draft struct {
	Grant Grant
	// Cause is empty if the grant needs no approval.
	Cause Cause
	// Budget is the actor's before this grant, which takes BudgetUnits of it.
	// It is nil for an admin, and for a token without an owner.
	Budget      *Budget
	BudgetUnits int64

	// terms is the input with its tier's numbers filled in.
	terms Input
	row   store.GrantInsertParams
	// fixedEnd keeps a request's end where it is, however late it is approved.
	fixedEnd bool
}

// Preview says what Submit would do now, and writes nothing. It needs no reason.
func (s *Service) Preview(ctx context.Context, actor access.Actor, accountID int64, in Input) (Draft, error) {
	if err := actor.RequireOn(access.ManageAccounts, accountID); err != nil {
		return Draft{}, err
	}
	in.Reason = "preview"
	db := s.store.DB(ctx)
	d, err := draft(ctx, db, actor, accountID, in, s.store.Now())
	if err != nil || d.Cause != "" {
		return d, err
	}
	return d, checkRoom(ctx, store.New(db), d.row)
}

func draft(ctx context.Context, db change.DB, actor access.Actor, accountID int64, in Input, now time.Time) (Draft, error) {
	q := store.New(db)
	terms, tier, err := in.withTier(ctx, q, accountID, now)
	if err != nil {
		return Draft{}, err
	}
	d := Draft{terms: terms}
	if d.row, err = terms.checkFor(ctx, q, accountID, now); err != nil {
		return Draft{}, err
	}
	// Only a tier's price, which an admin set, spares the budget.
	units := d.row.ExtraUnits
	if d.row.Tier != nil {
		units = tier.BudgetUnits()
	}
	d.row.TierName = tier.Name
	err = d.weigh(ctx, q, actor, tier, units, now)
	return d, err
}

// weigh makes the actor the draft's author, and says whether they need an admin
// for a grant that would take that many units of a budget.
func (d *Draft) weigh(ctx context.Context, q *store.Queries, actor access.Actor, tier Tier, units int64, now time.Time) error {
	d.row.AuthorID = postgres.NullIfZero(actor.UserID)
	var overlapped int
	if hasBudget(actor) {
		budget, err := budgetOf(ctx, q, actor.UserID, now)
		if err != nil {
			return err
		}
		if overlapped, err = burstsOverlapped(ctx, q, d.row); err != nil {
			return err
		}
		d.Budget, d.BudgetUnits, d.row.BudgetUnits = &budget, units, units
	}
	switch {
	case actor.Can(access.Administer):
	case d.Budget == nil:
		d.Cause = NoOwner
	case tier.NeedsApproval:
		d.Cause = TierIsGated
	case d.row.Tier == nil && d.row.BurstTokens > 0:
		d.Cause = CustomBurst
	case overlapped >= stackedBursts:
		d.Cause = StackedBurst
	case d.BudgetUnits > d.Budget.Left:
		d.Cause = OverBudget
	}
	d.Grant = unsaved(d.row)
	return nil
}

// burstsOverlapped counts the account's unspent bursts that share a moment with
// g. It is 0 if g is no burst.
func burstsOverlapped(ctx context.Context, q *store.Queries, g store.GrantInsertParams) (n int, err error) {
	if g.BurstTokens == 0 {
		return 0, nil
	}
	others, err := q.GrantListUnspent(ctx, store.GrantListUnspentParams{AccountID: g.AccountID, After: g.StartsAt})
	if err != nil {
		return 0, fmt.Errorf("list unspent grants: %w", err)
	}
	for _, other := range others {
		hasTokens := other.Grant.RefillMilli > 0 || other.Tokens < other.Grant.BurstTokens
		if hasTokens && lastsPast(g.EndsAt, other.Grant.StartsAt) {
			n++
		}
	}
	return n, nil
}

// unsaved returns the grant that inserting g would make, without an id.
func unsaved(g store.GrantInsertParams) Grant {
	return fromRow(store.Grant{
		AccountID: g.AccountID, KeyID: g.KeyID, Reason: g.Reason, AuthorID: g.AuthorID, Tier: g.Tier, TierName: g.TierName,
		BurstTokens: g.BurstTokens, RefillMilli: g.RefillMilli, Lifts: g.Lifts, ExtraUnits: g.ExtraUnits, Price: g.Price,
		StartsAt: g.StartsAt, EndsAt: g.EndsAt, CreatedAt: g.CreatedAt,
	})
}
