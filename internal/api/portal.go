package api

import (
	"context"
	"io"
	"net/http"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/portal"
	"github.com/headroom/headroom/internal/usage/series"
)

func (s *server) routePortal() {
	s.routeInvitations()
	route(s, operation{
		id: "brand.get", method: http.MethodGet, path: "/brand", needs: access.Read,
		summary: "Read how the portal looks",
	}, func(ctx context.Context, _ access.Actor, _ *struct{}) (portal.Brand, error) {
		return s.Portal.Brand(ctx)
	})
	route(s, operation{
		id: "brand.put", method: http.MethodPut, path: "/brand", needs: access.Administer,
		summary: "Replace the portal's name, accent colour and API address",
	}, func(ctx context.Context, actor access.Actor, in *struct{ Body portal.BrandInput }) (portal.Brand, error) {
		return s.Portal.SetBrand(ctx, actor, in.Body)
	})
	route(s, operation{
		id: "brand.put_logo", method: http.MethodPut, path: "/brand/logo", needs: access.Administer,
		summary: "Set the portal's logo, or remove it", maxBytes: 2 * portal.MaxLogoBytes,
	}, s.putLogo)
	route(s, operation{
		id: "requests.ask", method: http.MethodPost, path: "/accounts/{slug}/grant-requests", needs: access.Represent,
		summary: "Ask for an offered tier in the account's name, as its owners do in the portal", status: http.StatusCreated,
	}, inAccount(s, func(ctx context.Context, actor access.Actor, account *accounts.Account, in *withSlug[grants.Wish]) (grants.Request, error) {
		return s.Grants.Ask(ctx, actor, account.ID, in.Body)
	}))
	route(s, operation{
		id: "accounts.costs", method: http.MethodGet, path: "/accounts/{slug}/costs", needs: access.Read,
		summary: "Read what each endpoint costs on the account's plan",
	}, inAccount(s, func(ctx context.Context, actor access.Actor, account *accounts.Account, _ *BySlug) (portal.Costs, error) {
		return s.Portal.Costs(ctx, actor, account)
	}))
	routeCSV(s, operation{
		id: "usage.export_csv", method: http.MethodGet, path: "/accounts/{slug}/usage.csv", needs: access.Read,
		summary: "Download usage by hour, day or period, split by key, endpoint or limit",
	}, "usage.csv", s.exportUsage)
}

type logoInput struct {
	Logo []byte `json:"logo" nullable:"true" doc:"A PNG or JPEG file in base64. Null removes the logo."`
}

func (s *server) putLogo(ctx context.Context, actor access.Actor, in *struct{ Body logoInput }) (portal.Brand, error) {
	if in.Body.Logo == nil {
		return s.Portal.RemoveLogo(ctx, actor)
	}
	return s.Portal.SetLogo(ctx, actor, in.Body.Logo)
}

type timelineQuery struct {
	InPeriod
	From  queryTime `query:"from" doc:"With to, and in place of at: the RFC 3339 start of a range."`
	To    queryTime `query:"to" doc:"The end of the range, which is not part of it."`
	Step  string    `query:"step" enum:"hour,day,period" default:"day"`
	Split string    `query:"split" enum:"class,key,endpoint,limit" default:"class"`
}

func (s *server) exportUsage(ctx context.Context, actor access.Actor, in *timelineQuery, w io.Writer) error {
	account, err := s.Accounts.Get(ctx, actor, in.Slug)
	if err != nil {
		return err
	}
	return s.Series.WriteCSV(ctx, actor, &account, series.Query{
		Range: series.Range{At: in.At.value, From: in.From.value, To: in.To.value}, Step: series.Step(in.Step), Split: series.Split(in.Split),
	}, w)
}
