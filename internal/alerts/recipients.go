package alerts

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/alerts/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
)

// Manager is the Role of the one recipient who is staff.
const Manager = "manager"

// Recipient is someone who may get an account's alerts by email.
type Recipient struct {
	UserID    int64  `json:"user_id,string"`
	Name      string `json:"name"`
	Email     string `json:"email"`
	Role      string `json:"role" enum:"owner,reader,manager"`
	Confirmed bool   `json:"confirmed" doc:"A partner gets no alerts until they have signed in, and a guest none until their email is confirmed."`
	Subscription
}

// Subscription is the emails that one person gets about one account.
type Subscription struct {
	Events []Type `json:"events" nullable:"false" doc:"Empty for none."`
}

// Recipients returns an account's members and, to staff, its manager.
func (s *Service) Recipients(ctx context.Context, actor access.Actor, accountID int64) ([]Recipient, error) {
	if err := actor.RequireOn(access.Read, accountID); err != nil {
		return nil, err
	}
	rows, err := s.queries(ctx).RecipientList(ctx, accountID)
	if err != nil {
		return nil, fmt.Errorf("list recipients: %w", err)
	}
	list := []Recipient{}
	for _, row := range rows {
		if r := recipientFrom(row); r.shownTo(actor) {
			list = append(list, r)
		}
	}
	return list, nil
}

func recipientFrom(row store.RecipientListRow) Recipient {
	r := Recipient{UserID: row.UserID, Name: row.Name, Email: row.Email, Role: row.Role, Confirmed: row.Confirmed}
	if r.Events = convert[Type](row.Events); row.Events == nil {
		r.Events = MailTypes()
	}
	return r
}

func (r Recipient) shownTo(actor access.Actor) bool {
	return r.Role != Manager || actor.Can(access.Read)
}

func (s *Service) recipient(ctx context.Context, actor access.Actor, accountID, userID int64) (Recipient, error) {
	if err := actor.RequireOn(access.Read, accountID); err != nil {
		return Recipient{}, err
	}
	row, err := s.queries(ctx).RecipientGet(ctx, store.RecipientGetParams{AccountID: accountID, UserID: userID})
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return Recipient{}, fmt.Errorf("read recipient: %w", err)
	}
	r := recipientFrom(store.RecipientListRow(row))
	if err != nil || !r.shownTo(actor) {
		return Recipient{}, fault.New(fault.NotFound, "That person gets no email about this account.")
	}
	return r, nil
}

// subscribing lets everyone choose their own emails, but not through a token that only reads.
func subscribing(actor access.Actor, userID int64) access.Permission {
	if actor.UserID == userID && actor.TokenID == 0 {
		return access.Read
	}
	return access.Represent
}

// Subscriber returns a recipient to someone who may choose their emails.
func (s *Service) Subscriber(ctx context.Context, actor access.Actor, accountID, userID int64) (Recipient, error) {
	if err := actor.RequireOn(subscribing(actor, userID), accountID); err != nil {
		return Recipient{}, err
	}
	return s.recipient(ctx, actor, accountID, userID)
}

// Subscribe chooses the emails of one of an account's Recipients.
func (s *Service) Subscribe(ctx context.Context, actor access.Actor, accountID, userID int64, in Subscription) (r Recipient, err error) {
	err = s.write(ctx, actor, subscribing(actor, userID), accountID, func(ctx context.Context, tx *change.Tx) error {
		if r, err = s.recipient(ctx, actor, accountID, userID); err != nil {
			return err
		}
		var fields fault.Fields
		before := r.Subscription
		if r.Events = choose(&fields, in.Events, MailTypes()); len(fields) > 0 {
			return fields.Err()
		}
		err := store.New(tx).SubscriptionPut(ctx, store.SubscriptionPutParams{AccountID: accountID, UserID: userID, Events: convert[string](r.Events)})
		if err != nil {
			return fmt.Errorf("save subscription: %w", err)
		}
		return change.Audit(ctx, tx, change.Entry[Subscription]{
			Action: "subscription.set", Subject: strconv.FormatInt(userID, 10), AccountID: accountID, Before: &before, After: &r.Subscription,
		})
	})
	return r, err
}
