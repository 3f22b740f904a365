package alerts

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/alerts/store"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/queue"
)

// State is where a delivery stands.
type State string

// The states.
const (
	Pending   State = "pending"
	Delivered State = "delivered"
	Failed    State = "failed"
)

// Outcome is how an attempt ended. It is coarse on purpose: a name that does not
// resolve, a private address, a closed port and a timeout all look the same.
type Outcome string

// The outcomes.
const (
	Accepted    Outcome = "accepted"
	Refused     Outcome = "refused"
	Unreachable Outcome = "unreachable"
	// Gone is a 410, which switches the webhook off.
	Gone Outcome = "gone"
	// Bounced is a recipient whom the mail server rejects for good.
	Bounced Outcome = "bounced"
	// Withdrawn is a webhook that is off or removed, or a person who has left.
	Withdrawn Outcome = "withdrawn"
	// NotSent is every attempt in the demo.
	NotSent Outcome = "not_sent"
)

func (o Outcome) mayPass() bool { return o == Refused || o == Unreachable }

var errNoDelivery = fault.New(fault.NotFound, "There is no such delivery.")

// Delivery is one event on its way to one person or webhook.
type Delivery struct {
	ID        int64  `json:"id,string"`
	EventID   string `json:"event_id" doc:"The webhook-id header."`
	Type      Type   `json:"type"`
	Threshold int32  `json:"threshold,omitempty" doc:"The percentage of a quota.threshold."`
	Account   string `json:"account" doc:"The slug of the event's account."`
	// One of WebhookID and UserID is set.
	WebhookID     *int64     `json:"webhook_id,string"`
	UserID        *int64     `json:"user_id,string"`
	To            string     `json:"to" doc:"The webhook's scheme and host, or the person's address."`
	Manual        bool       `json:"manual" doc:"A test or a redelivery, which is tried once."`
	State         State      `json:"state" enum:"pending,delivered,failed"`
	Attempts      int32      `json:"attempts"`
	Outcome       Outcome    `json:"outcome,omitempty" enum:"accepted,refused,unreachable,gone,bounced,withdrawn,not_sent" doc:"Of the last attempt."`
	Status        int32      `json:"status,omitempty" doc:"The HTTP status of a receiver at a public address."`
	Detail        string     `json:"detail,omitempty" doc:"What happened exactly. Only staff see it."`
	CreatedAt     time.Time  `json:"created_at"`
	AttemptedAt   *time.Time `json:"attempted_at"`
	NextAttemptAt *time.Time `json:"next_attempt_at"`

	event int64
}

// Repeatable reports whether it may be redelivered. An email that arrived is not sent again.
func (d *Delivery) Repeatable() bool { return d.WebhookID != nil || d.State == Failed }

// Deliveries returns up to limit of an owner's deliveries, newest first. After
// is the id of the last of the page before, or 0. Partners see none to staff.
func (s *Service) Deliveries(ctx context.Context, actor access.Actor, owner, after int64, limit int) ([]Delivery, error) {
	if after <= 0 {
		after = math.MaxInt64
	}
	return s.deliveries(ctx, actor, owner, after-1, limit)
}

func (s *Service) deliveries(ctx context.Context, actor access.Actor, owner, upTo int64, limit int) ([]Delivery, error) {
	if err := permit(actor, access.Read, owner); err != nil {
		return nil, err
	}
	staff := actor.Can(access.Read)
	rows, err := s.queries(ctx).DeliveryList(ctx, store.DeliveryListParams{Owner: owner, UpTo: upTo, Staff: staff, Most: int64(max(limit, 0))})
	if err != nil {
		return nil, fmt.Errorf("list deliveries: %w", err)
	}
	list := make([]Delivery, len(rows))
	for i, row := range rows {
		d := Delivery{
			ID: row.ID, EventID: row.PublicID, Type: Type(row.Type), Threshold: row.Threshold,
			Account: row.Account, WebhookID: row.WebhookID, UserID: row.UserID,
			To: row.Email, Manual: row.Manual, State: State(row.State), Attempts: row.Attempts, Outcome: Outcome(row.Outcome),
			Status: row.Status, CreatedAt: row.CreatedAt, AttemptedAt: row.AttemptedAt, event: row.EventID,
		}
		if d.WebhookID != nil {
			d.To = origin(row.Url)
		}
		if d.State == Pending && d.AttemptedAt != nil {
			d.NextAttemptAt = new(d.AttemptedAt.Add(queue.RetryWait(int(d.Attempts))))
		}
		if staff {
			d.Detail = row.Detail
		} else if d.AttemptedAt != nil {
			// How long an attempt took would tell a closed port from a silent one.
			d.AttemptedAt = new(d.AttemptedAt.Truncate(time.Minute))
			if d.NextAttemptAt != nil {
				d.NextAttemptAt = new(d.NextAttemptAt.Truncate(time.Minute))
			}
		}
		list[i] = d
	}
	return list, nil
}

func (s *Service) delivery(ctx context.Context, actor access.Actor, owner, id int64) (Delivery, error) {
	list, err := s.deliveries(ctx, actor, owner, id, 1)
	if err != nil {
		return Delivery{}, err
	}
	if len(list) == 0 || list[0].ID != id {
		return Delivery{}, errNoDelivery
	}
	return list[0], nil
}

// DeliveryOwner returns whose log a delivery is in, to staff.
func (s *Service) DeliveryOwner(ctx context.Context, actor access.Actor, id int64) (int64, error) {
	if err := actor.Require(access.Read); err != nil {
		return 0, err
	}
	owner, err := s.queries(ctx).DeliveryGetOwner(ctx, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, errNoDelivery
	}
	return owner, err
}
