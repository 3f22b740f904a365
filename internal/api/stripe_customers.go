package api

import (
	"context"
	"net/http"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/billing/export"
)

func (s *server) routeStripeCustomers() {
	route(s, operation{
		id: "stripe.listCustomers", method: http.MethodGet, path: "/stripe-customers", needs: access.Read,
		summary: "List the accounts that have a Stripe customer id",
	}, func(ctx context.Context, actor access.Actor, in *Paging) (list[export.Customer], error) {
		return pageByID(*in, func(c export.Customer) int64 { return c.AccountID }, func(after int64, limit int) ([]export.Customer, error) {
			return s.Exports.Customers(ctx, actor, after, limit)
		})
	})
	route(s, operation{
		id: "stripe.getCustomer", method: http.MethodGet, path: "/accounts/{slug}/stripe-customer", needs: access.Read,
		summary: "Read an account's Stripe customer id",
	}, func(ctx context.Context, actor access.Actor, in *BySlug) (export.Customer, error) {
		return s.Exports.Customer(ctx, actor, in.Slug)
	})
	route(s, operation{
		id: "stripe.setCustomer", method: http.MethodPatch, path: "/accounts/{slug}/stripe-customer", needs: access.Bill,
		summary: "Set an account's Stripe customer id, for the statements that are frozen from now on",
	}, func(ctx context.Context, actor access.Actor, in *withSlug[stripeCustomerInput]) (export.Customer, error) {
		return s.Exports.SetCustomer(ctx, actor, in.Slug, in.Body.CustomerID)
	})
}

type stripeCustomerInput struct {
	CustomerID string `json:"customer_id" doc:"Such as cus_A1b2C3. Empty takes it away."`
}
