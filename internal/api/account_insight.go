package api

import (
	"context"
	"net/http"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/insight"
	"github.com/headroom/headroom/internal/insight/forecast"
)

func (s *server) routeInsight() {
	route(s, operation{
		id: "accounts.today", method: http.MethodGet, path: "/today", needs: access.Read,
		summary: "List the accounts that need somebody, the most urgent first",
	}, s.getToday)
	route(s, operation{
		id: "accounts.forecast", method: http.MethodGet, path: "/accounts/{slug}/forecast", needs: access.Read,
		summary: "Forecast the rest of the current period",
	}, inAccount(s, s.getForecast))
	route(s, operation{
		id: "accounts.whatIf", method: http.MethodGet, path: "/accounts/{slug}/what-if", needs: access.Read,
		summary: "Price the last three periods on every plan that is open to the account",
	}, inAccount(s, s.getWhatIf))
	route(s, operation{
		id: "accounts.meters", method: http.MethodGet, path: "/accounts/{slug}/meters", needs: access.Read,
		summary: "Read the account's live counters, as its headers give them",
	}, inAccount(s, s.getMeters))
}

type todayQuery struct {
	ManagerID string `query:"manager_id" doc:"Keep only this user's accounts."`
	Kind      string `query:"kind" doc:"Keep one group, 40 to a page. Without it, each group holds its first 6."`
	Page      int    `query:"page" doc:"With kind: the page, from 1."`
}

func (s *server) getToday(ctx context.Context, actor access.Actor, in *todayQuery) (insight.Today, error) {
	managerID, err := userFilter("manager_id", in.ManagerID)
	if err != nil {
		return insight.Today{}, err
	}
	return s.Insight.Today(ctx, actor, insight.Query{ManagerID: managerID, Kind: insight.Kind(in.Kind), Page: in.Page})
}

type pricedForecast struct {
	forecast.Forecast
	Currency      string `json:"currency"`
	OverageAmount string `json:"overage_amount" doc:"What the period's overage would cost by its end, with scheduled plan changes."`
}

func (s *server) getForecast(ctx context.Context, actor access.Actor, account *accounts.Account, _ *BySlug) (pricedForecast, error) {
	outlook, err := s.Insight.Outlook(ctx, actor, account)
	if err != nil {
		return pricedForecast{}, err
	}
	amount, err := outlook.ForecastAmount()
	return pricedForecast{outlook.Forecast, outlook.Currency, amount}, err
}

func (s *server) getWhatIf(ctx context.Context, actor access.Actor, account *accounts.Account, _ *BySlug) (insight.WhatIf, error) {
	return s.Insight.WhatIf(ctx, actor, account)
}

func (s *server) getMeters(ctx context.Context, actor access.Actor, account *accounts.Account, _ *BySlug) (enforce.Usage, error) {
	return s.Enforcer.AccountUsage(ctx, actor, account.ID)
}
