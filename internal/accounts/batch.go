package accounts

import (
	"context"
	"fmt"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/plans"
)

// Batch creates many accounts by the rules of Put, with no query for each. Its
// caller checks permissions, holds the plans and writes the audit entries.
type Batch struct {
	tx       *change.Tx
	actor    access.Actor
	accounts []*Account
	// managers holds the ids that have passed the check.
	managers map[int64]bool
}

// NewBatch returns an empty batch.
func NewBatch(tx *change.Tx, actor access.Actor) *Batch {
	return &Batch{tx: tx, actor: actor, managers: map[int64]bool{}}
}

// Add checks a new account on the plan that the input names. Insert sets its id.
func (b *Batch) Add(ctx context.Context, slug string, in Input, plan plans.Plan) (*Account, error) {
	account, problems := in.newAccount(slug, b.tx.Now)
	account.PlanName, account.Stints = plan.Name, []Stint{{PlanID: plan.ID, Since: b.tx.Now}}
	var checked Account
	if account.ManagerID != nil && b.managers[*account.ManagerID] {
		checked.ManagerID = account.ManagerID
	}
	if err := check(ctx, b.tx, b.actor, &problems, checked, account); err != nil {
		return nil, err
	}
	if account.ManagerID != nil {
		b.managers[*account.ManagerID] = true
	}
	if err := checkPlan(ctx, b.tx, account, plan); err != nil {
		return nil, err
	}
	b.accounts = append(b.accounts, &account)
	return &account, nil
}

// Insert writes the accounts. It fails with a unique violation if a slug is taken.
func (b *Batch) Insert(ctx context.Context) error {
	columns := []string{
		"id", "slug", "name", "first_plan_id", "first_anchor", "first_zone", "manager_id",
		"starts_at", "ends_at", "suspended", "observe", "created_at",
	}
	err := b.tx.InsertMany(ctx, "accounts", columns, len(b.accounts), func(i int, id int64) []any {
		a := b.accounts[i]
		a.ID = id
		b.tx.Touch(change.Account, id)
		return []any{
			id, a.Slug, a.Name, a.Stints[0].PlanID, a.BillingAnchor, a.TimeZone, a.ManagerID,
			a.StartsAt, a.EndsAt, a.Suspended, a.Observe, a.CreatedAt,
		}
	})
	if err != nil {
		return fmt.Errorf("create accounts: %w", err)
	}
	return nil
}
