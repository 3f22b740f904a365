package statements

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"strings"

	"github.com/bojanz/currency"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/billing/statements/store"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/paging"
	"github.com/headroom/headroom/internal/postgres"
)

// readBatch is how many statements All holds at a time.
const readBatch = 2000

// The values of Filter.Only.
const (
	OnlyBigChanges = "big_change"
	OnlyUnbilled   = "unbilled"
)

// Filter picks statements. The zero Filter picks all.
type Filter struct {
	// Account is a slug. A partner must give one.
	Account string
	// Month is written as Statement.Month is.
	Month    string
	Currency string
	// Only keeps the statements that deserve a look for that reason.
	Only string
}

// Get returns a statement.
func (s *Service) Get(ctx context.Context, actor access.Actor, id int64) (Statement, error) {
	if actor.Role != access.Partner {
		if err := actor.Require(access.Read); err != nil {
			return Statement{}, err
		}
	}
	found, err := Load(ctx, s.store.DB(ctx), []int64{id})
	if err != nil {
		return Statement{}, err
	}
	if len(found) == 0 || actor.RequireOn(access.Read, found[0].AccountID) != nil {
		return Statement{}, fault.New(fault.NotFound, "There is no such statement.")
	}
	return found[0], nil
}

// List returns a page of statements, the newest first, and the next page's
// cursor or "". A limit of 0 means the default.
func (s *Service) List(ctx context.Context, actor access.Actor, filter Filter, after string, limit int) (page []Statement, next string, err error) {
	params, err := s.check(ctx, actor, filter)
	if err != nil {
		return nil, "", err
	}
	if params.Below, limit, err = checkPage(after, limit); err != nil {
		return nil, "", err
	}
	params.NewestFirst, params.Most = true, int64(limit)+1
	ids, err := s.find(ctx, params)
	if err != nil {
		return nil, "", err
	}
	ids, next = paging.CutByID(ids, limit, func(id int64) int64 { return id })
	page, err = Load(ctx, s.store.DB(ctx), ids)
	return page, next, err
}

// All yields statements in order of number, or an error and then nothing. It
// holds one batch in memory, and no connection while its caller works.
func (s *Service) All(ctx context.Context, actor access.Actor, filter Filter) iter.Seq2[Statement, error] {
	return func(yield func(Statement, error) bool) {
		params, err := s.check(ctx, actor, filter)
		params.Below, params.Most = math.MaxInt64, readBatch
		for more := true; more && err == nil; {
			var (
				ids   []int64
				batch []Statement
			)
			if ids, err = s.find(ctx, params); err == nil {
				batch, err = Load(ctx, s.store.DB(ctx), ids)
			}
			for _, statement := range batch {
				if params.Above = statement.ID; !yield(statement, nil) {
					return
				}
			}
			more = len(ids) == readBatch
		}
		if err != nil {
			yield(Statement{}, err)
		}
	}
}

func (s *Service) find(ctx context.Context, params store.StatementFindParams) ([]int64, error) {
	ids, err := store.New(postgres.PlanAfresh(s.store.DB(ctx))).StatementFind(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("find statements: %w", err)
	}
	return ids, nil
}

func (s *Service) check(ctx context.Context, actor access.Actor, f Filter) (params store.StatementFindParams, err error) {
	if params.AccountID, err = s.readable(ctx, actor, f.Account); err != nil {
		return params, err
	}
	var problems fault.Fields
	params.Month = s.checkMonth(&problems, f.Month)
	if params.Currency = strings.ToUpper(strings.TrimSpace(f.Currency)); !currency.IsValid(params.Currency) {
		problems.Add("currency", "must be an ISO 4217 code, such as USD or EUR")
	}
	params.BigChange, params.Unbilled = f.Only == OnlyBigChanges, f.Only == OnlyUnbilled
	if f.Only != "" && !params.BigChange && !params.Unbilled {
		problems.Add("only", "must be %s or %s", OnlyBigChanges, OnlyUnbilled)
	}
	return params, problems.Err()
}

// readable returns the id of an account that the actor may read. For no slug it
// returns 0, if the actor may read every account.
func (s *Service) readable(ctx context.Context, actor access.Actor, slug string) (int64, error) {
	if slug = strings.ToLower(strings.TrimSpace(slug)); slug == "" {
		return 0, actor.Require(access.Read)
	}
	account, err := s.accounts.Get(ctx, actor, slug)
	return account.ID, err
}

// checkMonth returns a month as it is stored, or "" for none.
func (s *Service) checkMonth(problems *fault.Fields, typed string) string {
	month := billing.CheckMonth(problems, "month", typed, s.store.Now())
	if month.IsZero() {
		return ""
	}
	return month.Format(billing.MonthLayout)
}

// checkPage returns the id below which a page starts, and its size.
func checkPage(after string, limit int) (below int64, size int, err error) {
	var problems fault.Fields
	below, size = paging.ByID(&problems, after, limit)
	return cmp.Or(below, math.MaxInt64), size, problems.Err()
}
