package ui

func (h *handler) routeBilling(g guards) {
	g.staff.get("/billing", h.billingShow)
	g.staff.get("/billing/totals", h.billingTotals)
	g.staff.get("/billing.csv", h.billingCSV)
}
