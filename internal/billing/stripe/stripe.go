// Package stripe makes the two requests to Stripe that sending statements
// needs. Its library is slow to build, so only the application imports it.
package stripe

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/stripe/stripe-go/v85"

	"github.com/headroom/headroom/internal/billing/export"
)

const (
	// APIURL is where Stripe is.
	APIURL = stripe.APIURL
	// tagKey names an item's tag in its metadata.
	tagKey         = "headroom_line"
	pageSize       = 100
	requestTimeout = 20 * time.Second
)

// Client is an export.Invoicer.
type Client struct {
	api *stripe.Client
	key string
}

// New returns a client of the API at url. It logs nothing, and leaves retries to its caller.
func New(url, key string) *Client {
	backends := stripe.NewBackendsWithConfig(&stripe.BackendConfig{
		URL: &url, HTTPClient: &http.Client{Timeout: requestTimeout}, MaxNetworkRetries: new(int64(0)),
		EnableTelemetry: new(false), LeveledLogger: &stripe.LeveledLogger{Level: stripe.LevelNull},
	})
	return &Client{api: stripe.NewClient(key, stripe.WithBackends(backends)), key: key}
}

// Tags implements export.Invoicer. It lists, since Stripe's search lags behind writes.
func (c *Client) Tags(ctx context.Context, customer string, since time.Time) ([]string, error) {
	params := &stripe.InvoiceItemListParams{Customer: &customer, CreatedRange: &stripe.RangeQueryParams{GreaterThanOrEqual: since.Unix()}}
	params.Limit = new(int64(pageSize))
	var tags []string
	for item, err := range c.api.V1InvoiceItems.List(ctx, params).All(ctx) {
		if answer, ok := errors.AsType[*stripe.Error](err); ok && answer.Code == stripe.ErrorCodeResourceMissing && answer.Param == "customer" {
			break
		} else if err != nil {
			return nil, c.explain(err)
		}
		tags = append(tags, item.Metadata[tagKey])
	}
	return tags, nil
}

// Create implements export.Invoicer.
func (c *Client) Create(ctx context.Context, customer string, item export.Item) error {
	// Stripe's periods include their end.
	end := max(item.From.Unix(), item.To.Unix()-1)
	params := &stripe.InvoiceItemCreateParams{
		Customer: &customer, Amount: &item.Amount, Currency: new(strings.ToLower(item.Currency)), Description: &item.Description,
		Period:   &stripe.InvoiceItemCreatePeriodParams{Start: new(item.From.Unix()), End: &end},
		Metadata: map[string]string{tagKey: item.Tag},
	}
	params.SetIdempotencyKey(item.Tag + "/" + customer)
	if _, err := c.api.V1InvoiceItems.Create(ctx, params); err != nil {
		return c.explain(err)
	}
	return nil
}

// explain returns an error that may be shown and stored.
func (c *Client) explain(err error) error {
	shown := func(text string) string {
		return strings.ToValidUTF8(strings.NewReplacer(c.key, "…", "\x00", "").Replace(fmt.Sprintf("%.1000s", text)), "")
	}
	answer, ok := errors.AsType[*stripe.Error](err)
	if !ok {
		return fmt.Errorf("no answer from Stripe: %s", shown(err.Error()))
	}
	switch status := answer.HTTPStatusCode; status {
	case http.StatusUnauthorized, http.StatusForbidden:
		// Stripe's own message quotes part of the key.
		return fmt.Errorf("the key in HEADROOM_STRIPE_KEY is wrong, or may not read and write invoice items (Stripe answered %d)", status)
	case http.StatusBadRequest, http.StatusPaymentRequired, http.StatusNotFound:
		return &export.RefusedError{Reason: "Stripe refused it: " + shown(answer.Msg)}
	default:
		return fmt.Errorf("no success at Stripe, which answered %d: %s", status, shown(answer.Msg))
	}
}
