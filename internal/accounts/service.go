package accounts

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/plans"
)

// Service reads and changes accounts. Staff may read any, and admins and
// managers may change any. A partner reads their own; to them, any other
// account is the same as one that doesn't exist.
type Service struct{ store *change.Store }

// New returns a Service.
func New(store *change.Store) *Service { return &Service{store: store} }

func errMissing() error { return fault.New(fault.NotFound, "There is no such account.") }

// Get returns an account that the actor may read, archived or not.
func (s *Service) Get(ctx context.Context, actor access.Actor, slug string) (Account, error) {
	if err := requireReader(actor); err != nil {
		return Account{}, err
	}
	id, err := lookUp(ctx, store.New(s.store.DB(ctx)).AccountFind, slug)
	if err != nil {
		return Account{}, err
	}
	return s.GetByID(ctx, actor, id)
}

// GetByID is Get by id.
func (s *Service) GetByID(ctx context.Context, actor access.Actor, id int64) (Account, error) {
	if err := actor.RequireOn(access.Read, id); fault.Is(err, fault.NotFound) {
		return Account{}, errMissing()
	} else if err != nil {
		return Account{}, err
	}
	return readOne(ctx, s.store.DB(ctx), id, s.store.Now())
}

// requireReader refuses an actor who may read no account, whichever is asked for.
func requireReader(actor access.Actor) error {
	if actor.Role == access.Partner {
		return nil
	}
	return actor.Require(access.Read)
}

// requireWriter refuses an actor who may not change accounts. A partner is told
// so only about their own.
func (s *Service) requireWriter(ctx context.Context, actor access.Actor, slug string) error {
	if actor.Role == access.Partner {
		if _, err := s.Get(ctx, actor, slug); err != nil {
			return err
		}
	}
	return actor.Require(access.ManageAccounts)
}

func lookUp(ctx context.Context, query func(context.Context, string) (int64, error), slug string) (int64, error) {
	if !fault.IsSlug(slug) {
		return 0, errMissing()
	}
	id, err := query(ctx, slug)
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, errMissing()
	} else if err != nil {
		return 0, fmt.Errorf("find account: %w", err)
	}
	return id, nil
}

// read is Load with the name of each account's plan at now.
func read(ctx context.Context, db change.DB, ids []int64, now time.Time) ([]Account, error) {
	if len(ids) == 0 {
		return []Account{}, nil
	}
	accounts, err := Load(ctx, db, ids)
	if err != nil {
		return nil, err
	}
	planIDs := make([]int64, len(accounts))
	for i := range accounts {
		planIDs[i] = accounts[i].StintAt(now).PlanID
	}
	rows, err := store.New(db).PlanNames(ctx, planIDs)
	if err != nil {
		return nil, fmt.Errorf("name plans: %w", err)
	}
	names := make(map[int64]store.PlanNamesRow, len(rows))
	for _, row := range rows {
		names[row.ID] = row
	}
	for i, id := range planIDs {
		accounts[i].Plan, accounts[i].PlanName = names[id].Slug, names[id].Name
	}
	return accounts, nil
}

func readOne(ctx context.Context, db change.DB, id int64, now time.Time) (Account, error) {
	accounts, err := read(ctx, db, []int64{id}, now)
	if err != nil {
		return Account{}, err
	}
	if len(accounts) == 0 {
		return Account{}, errMissing()
	}
	return accounts[0], nil
}

// lock returns an account that nobody else can change, and whose plans nobody
// can edit, until the change ends. Plans are held even if there is no such account.
func lock(ctx context.Context, tx *change.Tx, slug string) (Account, error) {
	if err := plans.Hold(ctx, tx); err != nil {
		return Account{}, err
	}
	id, err := lookUp(ctx, store.New(tx).AccountLock, slug)
	if err != nil {
		return Account{}, err
	}
	return readOne(ctx, tx, id, tx.Now)
}

// edit runs fn as a change of one existing account.
func (s *Service) edit(ctx context.Context, actor access.Actor, slug string, fn func(context.Context, *change.Tx, Account) error) error {
	if err := s.requireWriter(ctx, actor, slug); err != nil {
		return err
	}
	return s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		account, err := lock(ctx, tx, slug)
		if err != nil {
			return err
		}
		return fn(ctx, tx, account)
	})
}

// publish audits and announces a write that concerns the account.
func publish[T any](ctx context.Context, tx *change.Tx, account Account, action string, before, after *T) error {
	tx.Touch(change.Account, account.ID)
	return change.Audit(ctx, tx, change.Entry[T]{Action: action, Subject: account.Slug, AccountID: account.ID, Before: before, After: after})
}
