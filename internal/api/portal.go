package api

import (
	"context"
	"net/http"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/portal"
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
		id: "accounts.costs", method: http.MethodGet, path: "/accounts/{slug}/costs", needs: access.Read,
		summary: "Read what each endpoint costs on the account's plan",
	}, inAccount(s, func(ctx context.Context, actor access.Actor, account *accounts.Account, _ *BySlug) (portal.Costs, error) {
		return s.Portal.Costs(ctx, actor, account)
	}))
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
