package ui

import (
	"cmp"
	"mime"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/views"
)

func billingFilter(c echo.Context) billing.Filter {
	return billing.Filter{Month: strings.TrimSpace(c.QueryParam("month")), Search: search(c)}
}

func (h *handler) billingShow(c echo.Context) error {
	ctx, filter := c.Request().Context(), billingFilter(c)
	page, err := h.Billing.Report(ctx, actor(c), filter, c.QueryParam("after"), pageSize)
	if err != nil {
		return err
	}
	summary, err := h.Billing.Summary(ctx, actor(c), filter.Month, filter.Search)
	if err != nil {
		return err
	}
	return h.show(c, views.Billing(views.Report{Filter: filter, Rows: page.Rows, Summary: summary, Paging: cursorPaging(c, "after", page.Next)}))
}

func (h *handler) billingTotals(c echo.Context) error {
	filter := billingFilter(c)
	summary, err := h.Billing.Summary(c.Request().Context(), actor(c), filter.Month, filter.Search)
	if err != nil {
		return err
	}
	return h.show(c, views.BillingTotals(summary))
}

func (h *handler) billingCSV(c echo.Context) error {
	filter, header := billingFilter(c), c.Response().Header()
	name := "headroom-billing-" + cmp.Or(filter.Month, "current") + ".csv"
	header.Set(echo.HeaderContentType, "text/csv; charset=utf-8")
	header.Set(echo.HeaderContentDisposition, mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	err := h.Billing.WriteCSV(c.Request().Context(), actor(c), filter, c.Response())
	if err == nil {
		return nil
	}
	if c.Response().Committed {
		// Breaking the connection keeps half a file from passing for a whole one.
		h.fail(err, c)
		panic(http.ErrAbortHandler)
	}
	header.Del(echo.HeaderContentType)
	header.Del(echo.HeaderContentDisposition)
	return err
}
