package ui

import "github.com/headroom/headroom/internal/sheet/table"

func (h *handler) routeStatements(g guards) {
	g.staff.get("/billing", h.monthEnd)
	g.staff.get("/billing/statements", h.statementList)
	g.staff.get("/billing/statements/:id", h.statementShow)
	g.staff.get("/billing/adjustments", h.adjustmentList)
	g.staff.get("/accounts/:slug/statements", of(h.accountTab, h.statementsTab))
	g.billers.form("/accounts/:slug/adjustments", of(h.account, h.adjustmentNew), of(h.account, h.adjustmentCreate))

	g.members.get("/portal/:slug/statements", of(h.portalAccount, h.portalStatements))
	g.members.get("/portal/:slug/statements/:id", of(h.portalAccount, h.portalStatement))
	for _, format := range table.Formats() {
		g.members.get("/portal/:slug/statements/:id/download."+string(format), of(h.portalAccount, h.portalStatementDownload(format)))
	}
}
