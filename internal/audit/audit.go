// Package audit reads the log that package change writes.
package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/audit/store"
	"github.com/headroom/headroom/internal/change"
)

// Entry is one write.
type Entry struct {
	ID int64     `json:"id,string"`
	At time.Time `json:"at"`
	// UserID and TokenID are both nil for the command line and Headroom's own jobs.
	UserID  *int64 `json:"user_id,string"`
	TokenID *int64 `json:"token_id,string"`
	Action  string `json:"action"`
	Subject string `json:"subject"`
	// Account is the slug of the account that the write was about, if any.
	Account *string         `json:"account"`
	Before  json.RawMessage `json:"before"`
	After   json.RawMessage `json:"after"`
}

// Filter selects a page of the log.
type Filter struct {
	// AccountID keeps only the entries about one account; 0 keeps all.
	AccountID int64
	// After is the id of the last entry on the page before; 0 starts.
	After int64
	Limit int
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
	if filter.After == 0 {
		filter.After = math.MaxInt64
	}
	rows, err := store.New(s.store.DB(ctx)).AuditList(ctx, store.AuditListParams{
		AccountID: filter.AccountID, Below: filter.After, Most: int64(filter.Limit),
	})
	if err != nil {
		return nil, fmt.Errorf("list audit entries: %w", err)
	}
	entries := make([]Entry, len(rows))
	for i, row := range rows {
		entries[i] = Entry{
			ID: row.ID, At: row.At, UserID: row.UserID, TokenID: row.TokenID, Action: row.Action,
			Subject: row.Subject, Account: row.Account, Before: row.Before, After: row.After,
		}
	}
	return entries, nil
}
