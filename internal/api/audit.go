package api

import (
	"context"
	"io"
	"net/http"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/audit"
)

func (s *server) routeAudit() {
	route(s, operation{
		id: "audit.list", method: http.MethodGet, path: "/audit", needs: access.Administer,
		summary: "Read the audit log, newest first",
	}, s.listAudit)
	routeCSV(s, operation{
		id: "audit.csv", method: http.MethodGet, path: "/audit.csv", needs: access.Administer,
		summary: "Download the audit log as CSV",
	}, "audit.csv", func(ctx context.Context, actor access.Actor, in *AuditQuery, file io.Writer) error {
		filter, err := s.auditFilter(ctx, actor, in)
		if err != nil {
			return err
		}
		return s.Audit.WriteCSV(ctx, actor, filter, file)
	})
	route(s, operation{
		id: "audit.timeline", method: http.MethodGet, path: "/accounts/{slug}/timeline", needs: access.Read,
		summary: "Read an account's changes, newest first; very large ones come without before and after",
	}, inAccount(s, s.listTimeline))
}

// AuditQuery picks entries of the audit log.
type AuditQuery struct {
	Account string    `query:"account" doc:"Keep the entries about the account with this slug."`
	UserID  string    `query:"user_id" doc:"Keep what this user did, with their tokens too."`
	Action  string    `query:"action" doc:"Keep this action, such as key.rotate."`
	From    queryTime `query:"from" doc:"An RFC 3339 time: keep the entries from then on."`
	To      queryTime `query:"to" doc:"An RFC 3339 time: keep the entries before then."`
}

type auditPaging struct {
	AuditQuery
	Paging
}

func (s *server) auditFilter(ctx context.Context, actor access.Actor, in *AuditQuery) (audit.Filter, error) {
	userID, err := userFilter("user_id", in.UserID)
	filter := audit.Filter{UserID: userID, Action: in.Action, From: in.From.value, To: in.To.value}
	if err != nil || in.Account == "" {
		return filter, err
	}
	account, err := s.Accounts.Get(ctx, actor, in.Account)
	filter.AccountID = account.ID
	return filter, err
}

func auditID(e audit.Entry) int64 { return e.ID }

func (s *server) listAudit(ctx context.Context, actor access.Actor, in *auditPaging) (list[audit.Entry], error) {
	filter, err := s.auditFilter(ctx, actor, &in.AuditQuery)
	if err != nil {
		return list[audit.Entry]{}, err
	}
	return pageByID(in.Paging, auditID, func(after int64, limit int) ([]audit.Entry, error) {
		filter.After, filter.Limit = after, limit
		return s.Audit.List(ctx, actor, filter)
	})
}

func (s *server) listTimeline(ctx context.Context, actor access.Actor, account *accounts.Account, in *accountPaging) (list[audit.Entry], error) {
	return pageByID(in.Paging, auditID, func(after int64, limit int) ([]audit.Entry, error) {
		return s.Audit.Timeline(ctx, actor, account.ID, after, limit)
	})
}
