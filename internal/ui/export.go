package ui

import (
	"cmp"
	"io"
	"net/url"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/billing/export"
	"github.com/headroom/headroom/internal/billing/statements"
	"github.com/headroom/headroom/internal/sheet/table"
	"github.com/headroom/headroom/views"
)

func (h *handler) exportsShow(c echo.Context) (err error) {
	ctx, page := c.Request().Context(), views.Exports{StripeOn: h.Exports.StripeOn()}
	if page.Months, err = h.Exports.Months(ctx, actor(c)); err != nil {
		return err
	}
	if page.Progress, err = h.Exports.Progress(ctx, actor(c), c.QueryParam("month")); err != nil {
		return err
	}
	failing, err := h.Exports.Failing(ctx, actor(c), parseID(c.QueryParam("failing")), pageSize+1)
	if err != nil {
		return err
	}
	page.Failing, page.Paging = idPage(c, "failing", failing, pageSize, func(s export.Status) int64 { return s.StatementID })
	return h.show(c, views.ExportsPage(page))
}

func (h *handler) exportShow(c echo.Context) error {
	status, err := h.Exports.Status(c.Request().Context(), actor(c), pathID(c))
	if err != nil {
		return err
	}
	customer, err := h.Exports.Customer(c.Request().Context(), actor(c), status.Account)
	if err != nil {
		return err
	}
	return h.show(c, views.ExportPage(status, customer, h.Exports.StripeOn()))
}

func (h *handler) exportsAct(c echo.Context) error {
	f := posted(c)
	outcome, err := h.Exports.Act(c.Request().Context(), actor(c), export.Request{
		Action: export.Action(f.text("action")), StatementID: parseID(f.text("statement_id")), Month: f.text("month"), Through: parseID(f.text("through")),
	})
	if err != nil {
		return err
	}
	back := views.ExportsPath + "?" + url.Values{"month": {outcome.Month}}.Encode()
	if outcome.StatementID != 0 {
		back = views.ExportsPath + "/" + strconv.FormatInt(outcome.StatementID, 10)
	}
	return done(c, back, views.ExportOutcomeWords(outcome))
}

func (h *handler) exportDownload(format table.Format) echo.HandlerFunc {
	return func(c echo.Context) error {
		filter := export.Filter{Rows: c.QueryParam("rows"), Filter: statements.Filter{
			Account: c.QueryParam("account"), Month: c.QueryParam("month"), Currency: c.QueryParam("currency"), Only: c.QueryParam("only"),
		}}
		name := "statements-" + cmp.Or(filter.Month, filter.Account, "all")
		if number := c.QueryParam("statement"); number != "" {
			if filter.Statement = parseID(number); filter.Statement == 0 {
				return errNotFound
			}
			name = statements.Reference(filter.Statement)
		}
		if filter.Rows == export.Summary {
			name += "-summary"
		}
		return h.streamTable(c, format, "headroom-"+name+"."+string(format), func(file io.Writer) error {
			return h.Exports.Write(c.Request().Context(), actor(c), filter, format, file)
		})
	}
}
