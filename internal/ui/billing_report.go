package ui

import (
	"cmp"
	"io"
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
	summary, err := h.Reports.Summary(ctx, actor(c), filter.Month, filter.Search)
	if err != nil {
		return err
	}
	return h.show(c, views.Billing(views.Report{Filter: filter, Rows: page.Rows, Summary: summary, Paging: cursorPaging(c, "after", page.Next)}))
}

func (h *handler) billingTotals(c echo.Context) error {
	filter := billingFilter(c)
	summary, err := h.Reports.Summary(c.Request().Context(), actor(c), filter.Month, filter.Search)
	if err != nil {
		return err
	}
	return h.show(c, views.BillingTotals(summary))
}

func (h *handler) billingCSV(c echo.Context) error {
	filter := billingFilter(c)
	return h.streamCSV(c, "headroom-billing-"+cmp.Or(filter.Month, "current")+".csv", func(file io.Writer) error {
		return h.Billing.WriteCSV(c.Request().Context(), actor(c), filter, file)
	})
}
