package ui

import (
	"io"
	"slices"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/billing/export"
	"github.com/headroom/headroom/internal/billing/statements"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/sheet/table"
	"github.com/headroom/headroom/views"
)

func (h *handler) statementShow(c echo.Context) error {
	statement, err := h.Statements.Get(c.Request().Context(), actor(c), pathID(c))
	if err != nil {
		return err
	}
	return h.showStatement(c, views.StatementPage{Statement: statement, List: views.StatementsPath})
}

// ownStatement finds only a statement of the portal's account, though its reader may have others.
func (h *handler) ownStatement(c echo.Context, p portalAccount) (statements.Statement, error) {
	statement, err := h.Statements.Get(c.Request().Context(), actor(c), pathID(c))
	if fault.Is(err, fault.NotFound) || err == nil && statement.AccountID != p.ID {
		return statements.Statement{}, errNotFound
	}
	return statement, err
}

func (h *handler) portalStatement(c echo.Context, p portalAccount) error {
	statement, err := h.ownStatement(c, p)
	if err != nil {
		return err
	}
	return h.showStatement(c, views.StatementPage{Statement: statement, List: p.frame.Path("/statements")})
}

func (h *handler) portalStatementDownload(format table.Format) func(echo.Context, portalAccount) error {
	return func(c echo.Context, p portalAccount) error {
		statement, err := h.ownStatement(c, p)
		if err != nil {
			return err
		}
		name := p.Slug + "-" + statements.Reference(statement.Number) + "." + string(format)
		return h.streamTable(c, format, name, func(file io.Writer) error {
			return h.Exports.Write(c.Request().Context(), actor(c), export.Filter{Statement: statement.ID}, format, file)
		})
	}
}

func (h *handler) showStatement(c echo.Context, page views.StatementPage) (err error) {
	ctx := c.Request().Context()
	if line := c.QueryParam("line"); line != "" {
		if page.Line, err = strconv.Atoi(line); err != nil {
			return fault.On(fault.Invalid, "line", "must be a whole number")
		}
	}
	if page.Usage, err = h.Statements.Usage(ctx, actor(c), &page.Statement, page.Line); err != nil {
		return err
	}
	if page.Kind == statements.OfPeriod {
		ofPeriod := statements.AdjustmentFilter{Account: page.Account, PeriodStart: &page.PeriodStart}
		if page.Later, _, err = h.Statements.Adjustments(ctx, actor(c), ofPeriod, "", pageSize); err != nil {
			return err
		}
		page.Later = slices.DeleteFunc(page.Later, func(a statements.Adjustment) bool {
			return a.StatementID != nil && *a.StatementID <= page.ID
		})
	}
	brand, err := h.Portal.Brand(ctx)
	if err != nil {
		return err
	}
	page.Issuer = brand.Name
	return h.show(c, views.Statement(page))
}
