package ui

func (h *handler) routeGrants(g guards) {
	g.managers.form("/accounts/:slug/grants", of(h.account, h.grantNewForm), of(h.account, h.grantCreate))
	g.managers.post("/accounts/:slug/grants/preview", of(h.account, h.grantPreview))
	g.managers.form("/grants/:id/revoke", of(h.grant, h.grantRevokeForm), of(h.grant, h.grantRevoke))

	g.staff.get("/tiers", h.tierList)
	g.admins.form("/tiers/-/new", h.tierNewForm, h.tierCreate)
	g.admins.form("/tiers/:slug", of(h.tier, h.tierEditForm), of(h.tier, h.tierEdit))

	g.staff.get("/approvals", h.approvalList)
	g.staff.get("/approvals/:id", of(h.approval, h.approvalShow))
	g.managers.post("/approvals/:id/answer", of(h.approval, h.approvalAnswer))

	g.staff.get("/budgets", h.budgetList)
	g.admins.form("/budgets/edit", of(h.budget, h.budgetForm), of(h.budget, h.budgetSave))
}
