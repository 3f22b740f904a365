package ui

import (
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/views"
)

func (h *handler) routePortal(g guards) {
	g.anyone.get(views.AccentPath, accentSheet)
	g.anyone.get(views.LogoPath, h.logo)
	g.anyone.form(auth.JoinPath, h.joinForm, h.join)
	g.anyone.form(views.ForgotPath, h.forgotForm, h.forgot)
	g.admins.form(views.BrandPath, of(h.brand, h.brandShow), of(h.brand, h.brandSave))
	g.admins.upload(views.BrandPath+"/logo", of(h.brand, h.logoSave))
	g.admins.post(views.BrandPath+"/logo/remove", h.logoRemove)

	g.signedIn.get("/portal", h.portalStart)
	g.members.get("/portal/:slug", of(h.portalAccount, h.portalOverview(views.PortalOverview)))
	g.members.get("/portal/:slug/live", of(h.portalAccount, h.portalOverview(views.PortalLive)))
	g.members.get("/portal/:slug/usage", of(h.portalAccount, h.portalUsage))
	g.members.get("/portal/:slug/usage.csv", of(h.portalAccount, h.portalUsageCSV))
	g.members.get("/portal/:slug/refusals", of(h.portalAccount, h.portalRefusals))
	g.members.get("/portal/:slug/limits", of(h.portalAccount, h.portalLimits))

	g.members.get("/portal/:slug/keys", of(h.portalAccount, h.portalKeys))
	g.owners.form("/portal/:slug/keys/new", of(ownAccount, h.keyNewForm), of(ownAccount, h.keyIssue))
	g.owners.form("/portal/:slug/keys/:id/edit", of(h.ownKey, h.keyEditForm), of(h.ownKey, h.keyEdit))
	g.owners.form("/portal/:slug/keys/:id/rotate", of(h.ownKey, h.keyRotateForm), of(h.ownKey, h.keyRotate))
	g.owners.form("/portal/:slug/keys/:id/revoke", of(h.ownKey, h.keyRevokeForm), of(h.ownKey, h.keyRevoke))

	g.members.get("/portal/:slug/bursts", of(h.portalAccount, h.burstsShow))
	g.owners.post("/portal/:slug/bursts", of(h.portalAccount, h.burstAsk))
	g.owners.post("/portal/:slug/bursts/:id/withdraw", of(h.portalAccount, h.burstWithdraw))

	g.members.get("/portal/:slug/team", of(h.portalAccount, h.teamShow))
	g.owners.post("/portal/:slug/team", of(h.portalAccount, h.teamInvite))
	g.owners.form("/portal/:slug/team/:id", of(h.teammate, h.teammateShow), of(h.teammate, h.teammateEdit))
	g.owners.post("/portal/:slug/team/:id/remove", of(h.teammate, h.teammateRemove))
	g.owners.post("/portal/:slug/invitations/:id/cancel", of(h.portalAccount, h.invitationCancel))
}
