// Package audit reads the log that package change writes.
package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/audit/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/postgres"
)

const maxActionLength = 100

// Entry is one write. The log holds ids only: names are those of today.
type Entry struct {
	ID int64     `json:"id,string"`
	At time.Time `json:"at"`
	// UserID and TokenID are both nil for the command line and Headroom's own jobs.
	UserID    *int64  `json:"user_id,string"`
	UserName  *string `json:"user_name"`
	TokenID   *int64  `json:"token_id,string"`
	TokenName *string `json:"token_name"`
	Action    string  `json:"action"`
	Subject   string  `json:"subject"`
	// SubjectName is set where the subject is a person.
	SubjectName *string `json:"subject_name"`
	// Account is the slug of the account that the write was about, if any.
	Account *string         `json:"account"`
	Before  json.RawMessage `json:"before"`
	After   json.RawMessage `json:"after"`
	// Abridged says that Before and After were left out for their size.
	Abridged bool `json:"-"`
	// names holds what the ids in Before and After are called today.
	names map[reference]string
}

// Filter selects a page of the log. What is zero keeps all.
type Filter struct {
	AccountID int64
	// UserID keeps what one person did, with their tokens too.
	UserID int64
	Action string
	// From and To are a half-open range.
	From, To time.Time
	// Brief abridges large entries, such as an import's, so that a page stays small.
	Brief bool
	// After is the id of the last entry on the page before; 0 starts.
	After int64
	Limit int
}

func (f Filter) check() error {
	var fields fault.Fields
	if f.Action != "" {
		fields.Text("action", f.Action, maxActionLength)
	}
	if !f.From.IsZero() && !f.To.IsZero() && !f.From.Before(f.To) {
		fields.Add("to", "must not be before the start")
	}
	return fields.Err()
}

// Service reads the audit log.
type Service struct{ store *change.Store }

// New returns a Service.
func New(s *change.Store) *Service { return &Service{store: s} }

// List returns entries, newest first, to admins.
func (s *Service) List(ctx context.Context, actor access.Actor, filter Filter) ([]Entry, error) {
	if err := actor.Require(access.Administer); err != nil {
		return nil, err
	}
	if err := filter.check(); err != nil {
		return nil, err
	}
	return s.read(ctx, 0, filter)
}

// Timeline returns the entries about one account, newest first and brief, to all staff.
func (s *Service) Timeline(ctx context.Context, actor access.Actor, accountID, after int64, limit int) ([]Entry, error) {
	if err := actor.Require(access.Read); err != nil || accountID == 0 {
		return nil, err
	}
	return s.read(ctx, 0, Filter{AccountID: accountID, Brief: true, After: after, Limit: limit})
}

// Get returns one whole entry, to admins.
func (s *Service) Get(ctx context.Context, actor access.Actor, id int64) (Entry, error) {
	if err := actor.Require(access.Administer); err != nil {
		return Entry{}, err
	}
	entries, err := s.read(ctx, id, Filter{Limit: 1})
	if err != nil {
		return Entry{}, err
	}
	if len(entries) == 0 || entries[0].ID != id {
		return Entry{}, fault.New(fault.NotFound, "There is no audit entry with this id.")
	}
	return entries[0], nil
}

// Actions returns each action that the log holds, in order, to admins.
func (s *Service) Actions(ctx context.Context, actor access.Actor) ([]string, error) {
	if err := actor.Require(access.Administer); err != nil {
		return nil, err
	}
	actions, err := store.New(s.store.DB(ctx)).ActionList(ctx)
	if err != nil {
		return nil, fmt.Errorf("list audit actions: %w", err)
	}
	return actions, nil
}

// read keeps only the entry with the given id, unless that is 0.
func (s *Service) read(ctx context.Context, id int64, f Filter) ([]Entry, error) {
	rows, err := store.New(postgres.PlanAfresh(s.store.DB(ctx))).AuditList(ctx, store.AuditListParams{
		ID: id, AccountID: f.AccountID, UserID: f.UserID, Action: f.Action,
		Since: postgres.NullIfZero(f.From), Until: postgres.NullIfZero(f.To), Brief: f.Brief, Below: f.After, Most: int64(f.Limit),
	})
	if err != nil {
		return nil, fmt.Errorf("list audit entries: %w", err)
	}
	entries := make([]Entry, len(rows))
	for i, row := range rows {
		entries[i] = Entry{
			ID: row.ID, At: row.At, UserID: row.UserID, UserName: row.UserName, TokenID: row.TokenID, TokenName: row.TokenName,
			Action: row.Action, Subject: row.Subject, SubjectName: row.SubjectName, Account: row.Account,
			Before: row.Before, After: row.After, Abridged: row.Abridged,
		}
	}
	return entries, s.name(ctx, entries)
}
