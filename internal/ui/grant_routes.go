package ui

func (h *handler) routeGrants(g guards) {
	g.managers.form("/accounts/:slug/grants", of(h.account, h.grantNewForm), of(h.account, h.grantCreate))
	g.managers.form("/grants/:id/revoke", of(h.grant, h.grantRevokeForm), of(h.grant, h.grantRevoke))
}
