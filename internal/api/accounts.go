package api

import (
	"context"
	"net/http"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/period"
)

func (s *server) routeAccounts() {
	s.routeInsight()
	route(s, operation{
		id: "accounts.list", method: http.MethodGet, path: "/accounts", needs: access.Read,
		summary: "List accounts by slug",
	}, s.listAccounts)
	route(s, operation{
		id: "accounts.get", method: http.MethodGet, path: "/accounts/{slug}", needs: access.Read,
		summary: "Read an account",
	}, s.getAccount)
	routeUpsert(s, operation{
		id: "accounts.put", method: http.MethodPut, path: "/accounts/{slug}", needs: access.ManageAccounts,
		summary: "Create an account, or change the fields that are named",
	}, s.putAccount)
	route(s, operation{
		id: "accounts.archive", method: http.MethodPost, path: "/accounts/{slug}/archive", needs: access.ManageAccounts,
		summary: "Take a closed account out of lists",
	}, s.archiveAccount)
	route(s, operation{
		id: "accounts.periods", method: http.MethodGet, path: "/accounts/{slug}/periods", needs: access.Read,
		summary: "List the billing periods that overlap a range, future ones too",
	}, s.listPeriods)

	route(s, operation{
		id: "plan_changes.list", method: http.MethodGet, path: "/accounts/{slug}/plan-changes", needs: access.Read,
		summary: "List an account's plan changes, the last made first",
	}, s.listPlanChanges)
	route(s, operation{
		id: "plan_changes.create", method: http.MethodPost, path: "/accounts/{slug}/plan-changes", needs: access.ManageAccounts,
		summary: "Move an account to a plan, now or later", status: http.StatusCreated,
	}, s.changePlan)
	route(s, operation{
		id: "plan_changes.cancel", method: http.MethodPost, path: "/accounts/{slug}/plan-changes/{id}/cancel", needs: access.ManageAccounts,
		summary: "Cancel a plan change that has not taken effect",
	}, s.cancelPlanChange)
}

// inAccount hands a handler the account that the path names.
func inAccount[I interface{ slug() string }, B any](
	s *server, handle func(context.Context, access.Actor, *accounts.Account, I) (B, error),
) func(context.Context, access.Actor, I) (B, error) {
	return func(ctx context.Context, actor access.Actor, in I) (B, error) {
		account, err := s.Accounts.Get(ctx, actor, in.slug())
		if err != nil {
			var none B
			return none, err
		}
		return handle(ctx, actor, &account, in)
	}
}

type accountQuery struct {
	Paging
	Search    string `query:"search" doc:"Part of a name or a slug, in any letter case."`
	ManagerID string `query:"manager_id" doc:"Keep only this user's accounts."`
	Archived  bool   `query:"archived" doc:"List archived accounts too."`
}

type accountPaging struct {
	BySlug
	Paging
}

// accountBody ignores what only a reply has, so that an account can be sent back as it was read.
type accountBody struct {
	accounts.Input
	ID        string    `json:"id,omitempty" readOnly:"true"`
	Slug      string    `json:"slug,omitempty" readOnly:"true"`
	PlanName  string    `json:"plan_name,omitempty" readOnly:"true"`
	Archived  bool      `json:"archived,omitempty" readOnly:"true"`
	CreatedAt time.Time `json:"created_at,omitzero" readOnly:"true"`
}

type periodQuery struct {
	BySlug
	From queryTime `query:"from" doc:"An RFC 3339 time. The default is now."`
	To   queryTime `query:"to" doc:"An RFC 3339 time. Without it, only the period that holds from is listed."`
}

func (s *server) listAccounts(ctx context.Context, actor access.Actor, in *accountQuery) (list[accounts.Account], error) {
	managerID, err := userFilter("manager_id", in.ManagerID)
	if err != nil {
		return list[accounts.Account]{}, err
	}
	page, next, err := s.Accounts.List(ctx, actor, accounts.Filter{
		Search: in.Search, ManagerID: managerID, Archived: in.Archived, After: in.Cursor, Limit: in.Limit,
	})
	return newList(page, next), err
}

func (s *server) getAccount(ctx context.Context, actor access.Actor, in *BySlug) (accounts.Account, error) {
	return s.Accounts.Get(ctx, actor, in.Slug)
}

func (s *server) putAccount(ctx context.Context, actor access.Actor, in *withSlug[accountBody]) (accounts.Account, bool, error) {
	saved, err := s.Accounts.Put(ctx, actor, in.Slug, in.Body.Input)
	return saved.Account, saved.Created, err
}

func (s *server) archiveAccount(ctx context.Context, actor access.Actor, in *withSlug[*empty]) (accounts.Account, error) {
	return s.Accounts.Archive(ctx, actor, in.Slug)
}

func (s *server) listPeriods(ctx context.Context, actor access.Actor, in *periodQuery) (list[period.Period], error) {
	periods, err := s.Accounts.Periods(ctx, actor, in.Slug, in.From.value, in.To.value)
	return newList(periods, ""), err
}

func (s *server) listPlanChanges(ctx context.Context, actor access.Actor, in *accountPaging) (list[accounts.PlanChange], error) {
	page, next, err := s.Accounts.PlanChanges(ctx, actor, in.Slug, in.Cursor, in.Limit)
	return newList(page, next), err
}

func (s *server) changePlan(ctx context.Context, actor access.Actor, in *withSlug[accounts.PlanChangeInput]) (accounts.PlanChange, error) {
	return s.Accounts.ChangePlan(ctx, actor, in.Slug, in.Body)
}

func (s *server) cancelPlanChange(ctx context.Context, actor access.Actor, in *withSlugAndID[*empty]) (accounts.PlanChange, error) {
	return s.Accounts.CancelPlanChange(ctx, actor, in.Slug, in.id)
}
