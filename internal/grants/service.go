package grants

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants/store"
)

// Service reads, makes and revokes grants.
type Service struct{ store *change.Store }

// New returns a Service.
func New(store *change.Store) *Service { return &Service{store: store} }

// State is where a grant is in its life.
type State string

// The states.
const (
	Scheduled State = "scheduled"
	Live      State = "live"
	Spent     State = "spent"
	Ended     State = "ended"
	Revoked   State = "revoked"
)

// Status is a grant with its state, and what the ledger shows was used of it.
type Status struct {
	Grant
	State      State `json:"state"`
	UsedUnits  int64 `json:"used_units"`
	UsedTokens int64 `json:"used_tokens"`
	// CallsSaved is the calls that its tokens kept from a 429.
	CallsSaved int64 `json:"calls_saved"`
	// CallsServed is the calls that drew on its extra units.
	CallsServed int64 `json:"calls_served"`
}

func statusOf(row store.GrantGetRow, actor access.Actor, now time.Time) Status {
	s := Status{
		Grant: fromRow(row.Grant), State: Live,
		UsedUnits: row.Units, UsedTokens: row.Tokens, CallsSaved: row.CallsSaved, CallsServed: row.CallsServed,
	}
	switch {
	case s.RevokedAt != nil:
		s.State = Revoked
	case row.UsedUp || s.SpentAt != nil:
		s.State = Spent
	case s.EndsAt != nil && !now.Before(*s.EndsAt):
		s.State = Ended
	case now.Before(s.StartsAt):
		s.State = Scheduled
	}
	if !actor.Can(access.Read) {
		s.Reason, s.AuthorID = "", nil
	}
	return s
}

// Get returns one grant.
func (s *Service) Get(ctx context.Context, actor access.Actor, id int64) (Status, error) {
	return s.get(ctx, actor, access.Read, id)
}

// get answers for a missing grant as for another account's.
func (s *Service) get(ctx context.Context, actor access.Actor, p access.Permission, id int64) (Status, error) {
	row, err := store.New(s.store.DB(ctx)).GrantGet(ctx, id)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return Status{}, fmt.Errorf("get grant: %w", err)
	}
	if err := actor.RequireOn(p, row.Grant.AccountID); err != nil {
		return Status{}, err
	}
	if row.Grant.ID == 0 {
		return Status{}, fault.New(fault.NotFound, "There is no such grant.")
	}
	return statusOf(row, actor, s.store.Now()), nil
}

// List returns up to limit of an account's grants, newest first. After is the
// id of the last grant of the page before, or 0.
func (s *Service) List(ctx context.Context, actor access.Actor, accountID, after int64, limit int) ([]Status, error) {
	if err := actor.RequireOn(access.Read, accountID); err != nil {
		return nil, err
	}
	rows, err := store.New(s.store.DB(ctx)).GrantListByAccount(ctx, store.GrantListByAccountParams{
		AccountID: accountID, After: after, Most: int64(max(limit, 0)),
	})
	if err != nil {
		return nil, fmt.Errorf("list grants: %w", err)
	}
	now := s.store.Now()
	list := make([]Status, len(rows))
	for i, row := range rows {
		list[i] = statusOf(store.GrantGetRow(row), actor, now)
	}
	return list, nil
}

// Current returns an account's live and scheduled grants, oldest first.
func (s *Service) Current(ctx context.Context, actor access.Actor, accountID int64) ([]Status, error) {
	if err := actor.RequireOn(access.Read, accountID); err != nil {
		return nil, err
	}
	now := s.store.Now()
	rows, err := store.New(s.store.DB(ctx)).GrantListUnspent(ctx, store.GrantListUnspentParams{AccountID: accountID, After: now})
	if err != nil {
		return nil, fmt.Errorf("list unspent grants: %w", err)
	}
	list := make([]Status, len(rows))
	for i, row := range rows {
		list[i] = statusOf(store.GrantGetRow(row), actor, now)
	}
	return list, nil
}

// Revoke ends a grant from now on. What was used of it stays granted. Revoking
// a grant that is over changes nothing.
func (s *Service) Revoke(ctx context.Context, actor access.Actor, id int64) (Status, error) {
	var after Status
	err := s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		before, err := s.get(ctx, actor, access.ManageAccounts, id)
		if err != nil {
			return err
		}
		revoked, err := store.New(tx).GrantRevoke(ctx, store.GrantRevokeParams{ID: id, Now: tx.Now})
		if err != nil {
			return fmt.Errorf("revoke grant: %w", err)
		}
		if after, err = s.Get(ctx, actor, id); err != nil || revoked == 0 {
			return err
		}
		return record(ctx, tx, "grant.revoke", &before.Grant, &after.Grant)
	})
	return after, err
}

// record tells the nodes and the audit log of a grant's change.
func record(ctx context.Context, tx *change.Tx, action string, before, after *Grant) error {
	tx.Touch(change.Account, after.AccountID)
	return change.Audit(ctx, tx, change.Entry[Grant]{
		Action: action, Subject: strconv.FormatInt(after.ID, 10), AccountID: after.AccountID, Before: before, After: after,
	})
}
