package api

import (
	"context"
	"io"
	"net/http"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/internal/usage/series"
)

func (s *server) routeUsage() {
	route(s, operation{
		id: "usage.get", method: http.MethodGet, path: "/accounts/{slug}/usage", needs: access.Read,
		summary: "Read one period's usage and price from the ledger",
	}, inAccount(s, s.getUsage))
	routeUpsert(s, operation{
		id: "usage.record", method: http.MethodPost, path: "/accounts/{slug}/usage", needs: access.ManageAccounts,
		summary: "Count usage from outside Headroom, once for each id",
	}, s.recordUsage)
	route(s, operation{
		id: "usage.days", method: http.MethodGet, path: "/accounts/{slug}/usage/days", needs: access.Read,
		summary: "List usage by day, in the account's time zone",
	}, inAccount(s, s.listDays))
	route(s, operation{
		id: "usage.hours", method: http.MethodGet, path: "/accounts/{slug}/usage/hours", needs: access.Read,
		summary: "List usage by hour, in the account's time zone",
	}, inAccount(s, s.listHours))
	route(s, operation{
		id: "usage.breakdown", method: http.MethodGet, path: "/accounts/{slug}/usage/breakdown", needs: access.Read,
		summary: "Read usage by key, by endpoint and by cause of refusal",
	}, inAccount(s, s.getBreakdown))
	routeCSV(s, operation{
		id: "usage.export_csv", method: http.MethodGet, path: "/accounts/{slug}/usage.csv", needs: access.Read,
		summary: "Download usage by hour, day or period, split by key, endpoint or limit",
	}, "usage.csv", s.exportUsage)
}

// InPeriod picks one period of one account.
type InPeriod struct {
	BySlug
	At queryTime `query:"at" doc:"An RFC 3339 time in the period. The default is now."`
}

// InRange picks a period of one account, or else any range.
type InRange struct {
	InPeriod
	From queryTime `query:"from" doc:"With to, and in place of at: the RFC 3339 start of a range."`
	To   queryTime `query:"to" doc:"The end of the range, which is not part of it."`
}

func (q *InRange) span() series.Range {
	return series.Range{At: q.At.value, From: q.From.value, To: q.To.value}
}

func (s *server) getUsage(ctx context.Context, actor access.Actor, account *accounts.Account, in *InPeriod) (billing.Usage, error) {
	return s.Billing.Usage(ctx, actor, account, in.At.value)
}

func (s *server) recordUsage(ctx context.Context, actor access.Actor, in *withSlug[usage.Recording]) (usage.Recorded, bool, error) {
	account, err := s.Accounts.Get(ctx, actor, in.Slug)
	if err != nil {
		return usage.Recorded{}, false, err
	}
	recorded, err := s.Enforcer.Record(ctx, actor, account.ID, in.Body)
	return recorded, !recorded.Repeated, err
}

func (s *server) listDays(ctx context.Context, actor access.Actor, account *accounts.Account, in *InRange) (list[series.Point], error) {
	points, err := s.Series.Days(ctx, actor, account, in.span())
	return newList(points, ""), err
}

func (s *server) listHours(ctx context.Context, actor access.Actor, account *accounts.Account, in *InRange) (list[series.Point], error) {
	points, err := s.Series.Hours(ctx, actor, account, in.span())
	return newList(points, ""), err
}

func (s *server) getBreakdown(ctx context.Context, actor access.Actor, account *accounts.Account, in *InRange) (series.Breakdown, error) {
	return s.Series.Breakdown(ctx, actor, account, in.span())
}

type timelineQuery struct {
	InRange
	Step  string `query:"step" enum:"hour,day,period" default:"day"`
	Split string `query:"split" enum:"class,key,endpoint,limit" default:"class"`
}

func (s *server) exportUsage(ctx context.Context, actor access.Actor, in *timelineQuery, w io.Writer) error {
	account, err := s.Accounts.Get(ctx, actor, in.Slug)
	if err != nil {
		return err
	}
	return s.Series.WriteCSV(ctx, actor, &account, series.Query{Range: in.span(), Step: series.Step(in.Step), Split: series.Split(in.Split)}, w)
}
