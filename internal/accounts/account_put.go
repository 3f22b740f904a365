package accounts

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
)

// Saved is the outcome of Put.
type Saved struct {
	Account
	// Created is false when the account existed.
	Created bool `json:"-"`
}

// Put creates an account, or changes the fields that the input names. Repeating
// it changes nothing. Of several that race to create an account, one does, and
// the others are taken as changes to it.
func (s *Service) Put(ctx context.Context, actor access.Actor, slug string, in Input) (Saved, error) {
	if err := s.requireWriter(ctx, actor, slug); err != nil {
		return Saved{}, err
	}
	var saved Saved
	err := s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		old, err := lock(ctx, tx, slug)
		if fault.Is(err, fault.NotFound) {
			if saved, err = create(ctx, tx, actor, slug, in); err != nil || saved.Created {
				return err
			}
			old, err = lock(ctx, tx, slug)
		}
		if err != nil {
			return err
		}
		saved.Account, err = update(ctx, tx, actor, old, in)
		return err
	})
	return saved, err
}

// create returns the zero Saved if another change took the slug first.
func create(ctx context.Context, tx *change.Tx, actor access.Actor, slug string, in Input) (Saved, error) {
	account, problems := in.newAccount(slug, tx.Now)
	if err := check(ctx, tx, actor, &problems, Account{}, account); err != nil {
		return Saved{}, err
	}
	if err := checkBackdating(actor, account, tx.Now); err != nil {
		return Saved{}, err
	}
	plan, err := planFor(ctx, tx, account, account.Plan)
	if err != nil {
		return Saved{}, err
	}
	id, err := store.New(tx).AccountInsert(ctx, store.AccountInsertParams{
		Slug: slug, Name: account.Name, PlanID: plan.ID, Anchor: account.BillingAnchor, Zone: account.TimeZone,
		ManagerID: account.ManagerID, StartsAt: account.StartsAt, EndsAt: account.EndsAt,
		Suspended: account.Suspended, Observe: account.Observe, CreatedAt: tx.Now,
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return Saved{}, nil
	} else if err != nil {
		return Saved{}, fmt.Errorf("create account: %w", err)
	}
	if account, err = readOne(ctx, tx, id, tx.Now); err != nil {
		return Saved{}, err
	}
	return Saved{Account: account, Created: true}, publish(ctx, tx, account, "account.create", nil, &account)
}

func update(ctx context.Context, tx *change.Tx, actor access.Actor, old Account, in Input) (Account, error) {
	if old.Archived {
		return Account{}, errArchived()
	}
	var problems fault.Fields
	account, rule := in.applied(&problems, old)
	if err := check(ctx, tx, actor, &problems, old, account); err != nil {
		return Account{}, err
	}
	if account.Plan != old.Plan {
		return Account{}, fault.On(fault.Conflict, "plan", "is %s now; use a plan change to move the account to another", old.Plan)
	}
	if !rule.Equal(old.Calendar.Latest().Rule) {
		account.setCalendar(old.Calendar.With(rule, tx.Now))
	}
	if reflect.DeepEqual(account, old) {
		return old, nil
	}
	if err := checkHistory(ctx, tx, actor, old, account); err != nil {
		return Account{}, err
	}
	if old.ClosedAt(tx.Now) && !account.ClosedAt(*old.EndsAt) {
		if err := checkReopening(ctx, tx, account); err != nil {
			return Account{}, err
		}
	}
	if err := write(ctx, store.New(tx), account); err != nil {
		return Account{}, fmt.Errorf("update account: %w", err)
	}
	return account, publish(ctx, tx, account, "account.update", &old, &account)
}

// check finishes the checks that a new account and a changed one share.
func check(ctx context.Context, tx *change.Tx, actor access.Actor, problems *fault.Fields, old, account Account) error {
	if account.Observe != old.Observe && !actor.Can(access.Administer) {
		return fault.On(fault.Forbidden, "observe", "can be changed only by an admin")
	}
	if err := problems.Err(); err != nil {
		return err
	}
	if account.ManagerID == nil || old.ManagerID != nil && *old.ManagerID == *account.ManagerID {
		return nil
	}
	return checkManager(ctx, tx, *account.ManagerID)
}

func checkManager(ctx context.Context, tx *change.Tx, userID int64) error {
	role, err := store.New(tx).UserRole(ctx, userID)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return fmt.Errorf("find manager: %w", err)
	}
	if !access.Role(role).Can(access.ManageAccounts) {
		return fault.On(fault.Invalid, "manager_id", notAManager)
	}
	return nil
}

func write(ctx context.Context, q *store.Queries, account Account) error {
	err := q.AccountUpdate(ctx, store.AccountUpdateParams{
		ID: account.ID, Name: account.Name, ManagerID: account.ManagerID, StartsAt: account.StartsAt,
		EndsAt: account.EndsAt, Suspended: account.Suspended, Observe: account.Observe,
	})
	if err != nil {
		return err
	}
	if err := q.CalendarChangeDelete(ctx, account.ID); err != nil {
		return err
	}
	changes := store.CalendarChangeInsertParams{AccountID: account.ID}
	for _, c := range account.Calendar.Changes() {
		changes.Times, changes.Anchors = append(changes.Times, c.From), append(changes.Anchors, c.Anchor)
		changes.Zones = append(changes.Zones, c.Zone.String())
	}
	return q.CalendarChangeInsert(ctx, changes)
}
