package ui

import (
	"io"
	"net/url"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/insight/reports"
	"github.com/headroom/headroom/internal/sheet/table"
	"github.com/headroom/headroom/views"
)

func (h *handler) reportList(c echo.Context) error { return h.show(c, views.ReportList()) }

func reportFilter(c echo.Context) reports.Filter {
	return reports.Filter{
		Month: c.QueryParam("month"), From: c.QueryParam("from"), To: c.QueryParam("to"), Search: c.QueryParam("search"), Plan: c.QueryParam("plan"),
	}
}

func reportValues(f reports.Filter) url.Values {
	return url.Values{"month": {f.Month}, "from": {f.From}, "to": {f.To}, "search": {f.Search}, "plan": {f.Plan}}
}

// routeReport serves a report's page, the part of it that a large report renews, and its files.
func routeReport[G, R any](h *handler, g guards, report *reports.Report[G, R], body func(reports.Page[G, R], views.Paging) templ.Component) {
	path := views.ReportsPath + "/" + report.Name
	read := func(c echo.Context) (views.ReportFrame, error) {
		filter := reportFilter(c)
		page, err := report.Read(c.Request().Context(), h.Reports, actor(c), reports.Query{Filter: filter, Cursor: c.QueryParam("cursor"), Limit: pageSize})
		if err != nil {
			return views.ReportFrame{About: report.About, Form: views.NewForm(reportValues(filter))}, err
		}
		// The part's links lead to whole pages.
		c.Request().URL.Path = path
		return views.ReportFrame{
			About: report.About, Form: views.NewForm(reportValues(page.Filter)), Body: body(page, cursorPaging(c, "cursor", page.Next)),
			Kept: page.Kept, MadeAt: page.MadeAt, Empty: page.RowCount == 0,
		}, nil
	}
	g.staff.get(path, func(c echo.Context) error {
		choices, err := h.Reports.PlanChoices(c.Request().Context(), actor(c))
		if err != nil {
			return err
		}
		frame, err := read(c)
		if err != nil {
			return h.again(c, form{frame.Form}, err, views.ReportPage(frame, choices))
		}
		return h.show(c, views.ReportPage(frame, choices))
	})
	g.staff.get(path+"/part", of(read, func(c echo.Context, frame views.ReportFrame) error { return h.show(c, views.ReportPart(frame)) }))
	for _, format := range table.Formats() {
		g.staff.get(path+"."+string(format), func(c echo.Context) error {
			return h.streamTable(c, format, "headroom-"+report.Name+"."+string(format), func(file io.Writer) error {
				return report.Write(c.Request().Context(), h.Reports, actor(c), reportFilter(c), format, file)
			})
		})
	}
}
