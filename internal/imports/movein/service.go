// Package movein imports accounts, with their keys and usage so far, from CSV.
//
// An import only adds: what is there already is kept as it is, so importing a
// file twice changes nothing. It checks by the rules of the accounts and keys
// packages, and takes a fixed number of statements whatever the file's size.
package movein

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/fault"
)

// Service moves accounts in. Only admins may.
type Service struct {
	store    *change.Store
	enforcer *enforce.Enforcer
}

// New returns a Service.
func New(store *change.Store, enforcer *enforce.Enforcer) *Service {
	return &Service{store: store, enforcer: enforcer}
}

// Result says what an import did, or would do.
type Result struct {
	Accounts   Count     `json:"accounts"`
	Keys       Count     `json:"keys"`
	Usage      Count     `json:"usage" doc:"The accounts that have usage so far."`
	Units      int64     `json:"units" doc:"The sum of the usage that is added."`
	OverQuota  int       `json:"over_quota" doc:"The accounts whose added usage alone is more than their allowance."`
	Statements int       `json:"statements" doc:"Those that are frozen at once, and for good, because new accounts start in periods that have ended."`
	Affected   int       `json:"affected" doc:"The accounts, new or not, to which anything is added."`
	Ignored    []string  `json:"ignored_columns" nullable:"false" doc:"The headers that name no column."`
	Sample     []Outcome `json:"sample" nullable:"false" doc:"The first 50 of the affected accounts."`
}

// Count is how many of a kind are new, and how many were there already.
type Count struct {
	Added int `json:"added"`
	Kept  int `json:"kept"`
}

// Changes reports whether anything is added.
func (r *Result) Changes() bool { return r.Affected > 0 }

// Outcome is what is added to one account.
type Outcome struct {
	Account     string    `json:"account"`
	Name        string    `json:"name"`
	Created     bool      `json:"created"`
	Plan        string    `json:"plan"`
	TimeZone    string    `json:"time_zone"`
	PeriodStart time.Time `json:"period_start"`
	PeriodEnd   time.Time `json:"period_end"`
	Keys        int       `json:"keys"`
	Units       int64     `json:"units"`
}

// Import adds all that a file holds and Headroom does not, or nothing. A dry
// run makes the same checks and writes nothing.
func (s *Service) Import(ctx context.Context, actor access.Actor, file File, dryRun bool) (Result, error) {
	if err := actor.Require(access.Administer); err != nil {
		return Result{}, err
	}
	file.Problems.Found = slices.Clone(file.Problems.Found)
	var result Result
	err := s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		if err := change.AllowPauses(ctx, s.store.DB(ctx)); err != nil {
			return err
		}
		m, err := prepare(ctx, tx, actor, file)
		if err != nil {
			return err
		}
		if result = m.result; dryRun || !result.Changes() {
			return nil
		}
		if m.joinsTraffic {
			// Usage is classed against what the ledger holds.
			if err := s.enforcer.Flush(ctx); err != nil {
				return fmt.Errorf("flush usage: %w", err)
			}
			// A new account is loaded on its first call. If Redis is down now, it loads
			// the new totals of the others when it is back.
			tx.AfterCommit(func(ctx context.Context) { _ = s.enforcer.Flush(ctx) })
		}
		return m.write(ctx)
	})
	const uniqueViolation = "23505"
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == uniqueViolation {
		return Result{}, fault.New(fault.Conflict, "One of the file's accounts or keys was added by someone else during the import, so nothing was imported. Try again.")
	}
	return result, err
}
