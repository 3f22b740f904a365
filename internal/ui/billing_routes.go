package ui

func (h *handler) routeBilling(g guards) {
	h.routeStatements(g)
	h.routeReports(g)
	g.staff.get("/billing/periods", h.billingShow)
	g.staff.get("/billing/totals", h.billingTotals)
	g.staff.get("/billing.csv", h.billingCSV)
}
