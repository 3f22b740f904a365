package ui

import (
	"github.com/headroom/headroom/views"
)

func (h *handler) routeAccounts(g guards) {
	g.staff.get("/accounts", h.accountList)
	g.staff.get("/accounts/:slug", of(h.account, h.accountShow))
	g.staff.get(views.TodayPath, h.today)
	g.staff.get("/accounts/:slug/meters", of(h.account, h.metersShow))
	g.staff.get("/accounts/:slug/usage", of(h.accountTab, h.usageTab))
	g.staff.get("/accounts/:slug/keys", of(h.accountTab, h.keysTab))
	g.staff.get("/accounts/:slug/members", of(h.accountTab, h.membersTab))
	g.staff.get("/accounts/:slug/what-if", of(h.accountTab, h.whatIfTab))
	g.staff.get("/accounts/:slug/timeline", of(h.accountTab, h.timelineTab))
	g.managers.form("/accounts/:slug/settings", of(h.accountTab, h.settingsTab), of(h.accountTab, h.accountEdit))
	g.managers.form("/accounts/:slug/close", of(h.account, h.closeForm), of(h.account, h.accountClose))
	g.managers.post("/accounts/:slug/reopen", of(h.account, h.accountReopen))
	g.managers.form("/accounts/:slug/archive", of(h.account, h.archiveForm), of(h.account, h.accountArchive))
	g.managers.form(views.NewAccountPath, h.accountNewForm, h.accountCreate)
	g.managers.form("/accounts/:slug/suspend", of(h.account, h.suspendForm), of(h.account, h.suspend))
	g.managers.form("/accounts/:slug/resume", of(h.account, h.resumeForm), of(h.account, h.resume))
	g.managers.form("/accounts/:slug/plan", of(h.account, h.planChangeForm), of(h.account, h.planChange))
	g.managers.post("/accounts/:slug/plan/:id/cancel", of(h.account, h.planChangeCancel))
	g.keyholders.form("/accounts/:slug/keys/new", of(h.account, h.keyNewForm), of(h.account, h.keyIssue))
	g.keyholders.form("/accounts/:slug/keys/adopt", of(h.account, h.keyAdoptForm), of(h.account, h.keyAdopt))
	g.keyholders.form("/keys/:id/edit", of(h.key, h.keyEditForm), of(h.key, h.keyEdit))
	g.keyholders.form("/keys/:id/rotate", of(h.key, h.keyRotateForm), of(h.key, h.keyRotate))
	g.keyholders.form("/keys/:id/revoke", of(h.key, h.keyRevokeForm), of(h.key, h.keyRevoke))

	h.moveIn().route(g.admins)
	g.admins.get("/move-in/template.csv", h.moveInTemplate)
}
