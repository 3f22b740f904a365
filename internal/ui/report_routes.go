package ui

import (
	"github.com/headroom/headroom/internal/insight/reports"
	"github.com/headroom/headroom/internal/sheet/table"
	"github.com/headroom/headroom/views"
)

func (h *handler) routeReports(g guards) {
	g.staff.get(views.ReportsPath, h.reportList)
	routeReport(h, g, reports.Utilisation, views.UtilisationReport)
	routeReport(h, g, reports.Overage, views.OverageReport)
	routeReport(h, g, reports.FreeUnits, views.FreeUnitsReport)
	routeReport(h, g, reports.BetterPlans, views.BetterPlansReport)
	routeReport(h, g, reports.CalendarMonths, views.CalendarMonthsReport)

	g.staff.get(views.ReconciliationPath, h.reconciliationShow)
	g.staff.get(views.ReconciliationPath+"/latest", h.reconciliationLatest)
	g.billers.post(views.ReconciliationPath+"/start", h.reconciliationStart)

	g.staff.get(views.ExportsPath, h.exportsShow)
	g.billers.post(views.ExportsPath+"/act", h.exportsAct)
	g.staff.get(views.ExportsPath+"/:id", h.exportShow)
	for _, format := range table.Formats() {
		g.staff.get(views.ExportsPath+"/statements."+string(format), h.exportDownload(format))
	}
	g.staff.get(views.StripePath, h.stripeShow)
	g.billers.post(views.StripePath+"/customer", h.stripeSetCustomer)
}
