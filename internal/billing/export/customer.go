package export

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/billing/export/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
)

// Customer ties an account to a customer in Stripe.
type Customer struct {
	AccountID   int64  `json:"account_id,string"`
	Account     string `json:"account" doc:"The account's slug."`
	AccountName string `json:"account_name"`
	CustomerID  string `json:"customer_id" doc:"Empty if the account has none."`
}

var customerPattern = regexp.MustCompile(`^cus_[A-Za-z0-9_]{1,250}$`)

// Customer returns an account's customer id.
func (s *Service) Customer(ctx context.Context, actor access.Actor, slug string) (Customer, error) {
	if err := actor.Require(access.Read); err != nil {
		return Customer{}, err
	}
	account, err := s.accounts.Get(ctx, actor, slug)
	if err != nil {
		return Customer{}, err
	}
	id, err := s.queries(ctx).CustomerGet(ctx, account.ID)
	return Customer{AccountID: account.ID, Account: account.Slug, AccountName: account.Name, CustomerID: id}, err
}

// Customers lists, by id, the accounts that have a customer id.
func (s *Service) Customers(ctx context.Context, actor access.Actor, after int64, limit int) ([]Customer, error) {
	if err := actor.Require(access.Read); err != nil {
		return nil, err
	}
	rows, err := s.queries(ctx).CustomerList(ctx, store.CustomerListParams{After: after, Most: int64(limit)})
	if err != nil {
		return nil, fmt.Errorf("list Stripe customers: %w", err)
	}
	customers := make([]Customer, len(rows))
	for i, row := range rows {
		customers[i] = Customer{AccountID: row.AccountID, Account: row.Slug, AccountName: row.Name, CustomerID: row.CustomerID}
	}
	return customers, nil
}

// SetCustomer gives an account a customer id, or with "" takes it away. That
// holds for statements that are frozen or sent from now on. Those on their way to
// the old customer stop, as failed.
func (s *Service) SetCustomer(ctx context.Context, actor access.Actor, slug, customerID string) (after Customer, err error) {
	if err := actor.Require(access.Bill); err != nil {
		return Customer{}, err
	}
	// The message repeats nothing, in case a key was pasted in.
	if customerID = strings.TrimSpace(customerID); customerID != "" && !customerPattern.MatchString(customerID) {
		return Customer{}, fault.On(fault.Invalid, "customer_id", "must be cus_ followed by letters and digits, as on the customer's page in Stripe")
	}
	err = s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		before, err := s.Customer(ctx, actor, slug)
		if err != nil {
			return err
		}
		after = before
		if after.CustomerID = customerID; customerID == "" {
			err = store.New(tx).CustomerDelete(ctx, after.AccountID)
		} else {
			err = store.New(tx).CustomerSet(ctx, store.CustomerSetParams{AccountID: after.AccountID, CustomerID: customerID})
		}
		if err != nil {
			return fmt.Errorf("save a Stripe customer: %w", err)
		}
		if before.CustomerID != customerID {
			stop := store.ExportStopParams{AccountID: after.AccountID, Error: "the account's Stripe customer was changed", Now: tx.Now}
			if err := store.New(tx).ExportStop(ctx, stop); err != nil {
				return fmt.Errorf("stop sending to the old customer: %w", err)
			}
		}
		return change.Audit(ctx, tx, change.Entry[Customer]{
			Action: "stripe_customer.set", Subject: after.Account, AccountID: after.AccountID, Before: &before, After: &after,
		})
	})
	return after, err
}
