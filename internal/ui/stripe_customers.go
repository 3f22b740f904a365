package ui

import (
	"net/url"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/billing/export"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/views"
)

func (h *handler) stripePage(c echo.Context, f *views.Form) (templ.Component, error) {
	customers, err := h.Exports.Customers(c.Request().Context(), actor(c), parseID(c.QueryParam("customers")), pageSize+1)
	c.Request().URL.Path = views.StripePath
	customers, paging := idPage(c, "customers", customers, pageSize, func(c export.Customer) int64 { return c.AccountID })
	return views.StripePage(f, customers, paging, h.Exports.StripeOn()), err
}

func (h *handler) stripeShow(c echo.Context) error {
	page, err := h.stripePage(c, views.NewForm(url.Values{"account": {c.QueryParam("account")}}))
	if err != nil {
		return err
	}
	return h.show(c, page)
}

func (h *handler) stripeSetCustomer(c echo.Context) error {
	f := posted(c)
	customer, err := h.Exports.SetCustomer(c.Request().Context(), actor(c), strings.ToLower(f.text("account")), f.text("customer_id"))
	switch {
	case err == nil && customer.CustomerID == "":
		return done(c, views.StripePath, customer.AccountName+" has no Stripe customer now.")
	case err == nil:
		return done(c, views.StripePath, "Saved the Stripe customer of "+customer.AccountName+".")
	case fault.Is(err, fault.NotFound):
		err = fault.On(fault.Invalid, "account", "must be the slug of an account, as in the address of its page")
	}
	page, pageErr := h.stripePage(c, f.Form)
	if pageErr != nil {
		return pageErr
	}
	return h.again(c, f, err, page)
}
