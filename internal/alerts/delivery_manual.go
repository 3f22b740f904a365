package alerts

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/alerts/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
)

// An account may ask for this many tests and redeliveries in this time. Each is one attempt.
const (
	mostManual   = 10
	manualWithin = 10 * time.Minute
)

// Redeliver sends a delivery's event once more, under the same webhook-id.
func (s *Service) Redeliver(ctx context.Context, actor access.Actor, owner, id int64) (again Delivery, err error) {
	err = s.write(ctx, actor, access.Represent, owner, func(ctx context.Context, tx *change.Tx) error {
		first, err := s.delivery(ctx, actor, owner, id)
		if err != nil {
			return err
		}
		if !first.Repeatable() {
			return fault.New(fault.Conflict, "Only an email that failed can be sent again.")
		}
		if first.WebhookID != nil {
			if _, err := s.webhook(ctx, owner, *first.WebhookID); fault.Is(err, fault.NotFound) {
				return fault.New(fault.Conflict, "That webhook has been removed.")
			} else if err != nil {
				return err
			}
		}
		again, err = s.sendByHand(ctx, tx, actor, "delivery.repeat", store.DeliveryInsertManualParams{
			Owner: owner, EventID: first.event, WebhookID: first.WebhookID, UserID: first.UserID,
		})
		return err
	})
	return again, err
}

// TestWebhook sends an event of the type Test to one webhook, even one that is off.
func (s *Service) TestWebhook(ctx context.Context, actor access.Actor, owner, id int64) (d Delivery, err error) {
	err = s.write(ctx, actor, access.Represent, owner, func(ctx context.Context, tx *change.Tx) error {
		if _, err := s.webhook(ctx, owner, id); err != nil {
			return err
		}
		d, err = s.sendTest(ctx, tx, actor, store.DeliveryInsertManualParams{Owner: owner, WebhookID: &id})
		return err
	})
	return d, err
}

// TestMail sends a test email to the actor, and never to anyone else.
func (s *Service) TestMail(ctx context.Context, actor access.Actor, accountID int64) (d Delivery, err error) {
	err = s.write(ctx, actor, access.Read, accountID, func(ctx context.Context, tx *change.Tx) error {
		if me, err := s.recipient(ctx, actor, accountID, actor.UserID); fault.Is(err, fault.NotFound) {
			return fault.New(fault.Invalid, "A test email goes to you, and you are neither a member nor the manager of this account.")
		} else if err != nil {
			return err
		} else if !me.Confirmed {
			return fault.New(fault.Invalid, "Your email is not confirmed. To confirm it, sign out and use “Forgot your password?”.")
		}
		d, err = s.sendTest(ctx, tx, actor, store.DeliveryInsertManualParams{Owner: accountID, UserID: &actor.UserID})
		return err
	})
	return d, err
}

func (s *Service) sendTest(ctx context.Context, tx *change.Tx, actor access.Actor, to store.DeliveryInsertManualParams) (Delivery, error) {
	ids, err := insertEvents(ctx, tx, Event{AccountID: to.Owner, Type: Test, Key: rand.Text(), Data: noData{}})
	if err != nil {
		return Delivery{}, fmt.Errorf("raise a test: %w", err)
	}
	to.EventID = ids[0]
	return s.sendByHand(ctx, tx, actor, "delivery.test", to)
}

func (s *Service) sendByHand(ctx context.Context, tx *change.Tx, actor access.Actor, action string, to store.DeliveryInsertManualParams) (Delivery, error) {
	if to.UserID != nil && !s.mail.On() {
		return Delivery{}, fault.New(fault.Invalid, "Mail is off, so no email can be sent.")
	}
	queries := store.New(tx)
	recent, err := queries.DeliveryCountManual(ctx, store.DeliveryCountManualParams{Owner: to.Owner, Since: tx.Now.Add(-manualWithin)})
	if err != nil {
		return Delivery{}, fmt.Errorf("count tests: %w", err)
	}
	if recent >= mostManual {
		return Delivery{}, fault.New(fault.TooMany, "An account can send %d tests and redeliveries in %.0f minutes. Try again later.",
			mostManual, manualWithin.Minutes())
	}
	to.Now = tx.Now
	id, err := queries.DeliveryInsertManual(ctx, to)
	if err != nil {
		return Delivery{}, fmt.Errorf("add a delivery: %w", err)
	}
	if err := s.queue.Add(ctx, job{Delivery: id, Webhook: to.WebhookID, Company: to.Owner == Company}); err != nil {
		return Delivery{}, err
	}
	if err := change.Audit(ctx, tx, change.Entry[Delivery]{Action: action, Subject: strconv.FormatInt(id, 10), AccountID: to.Owner}); err != nil {
		return Delivery{}, err
	}
	return s.delivery(ctx, actor, to.Owner, id)
}
