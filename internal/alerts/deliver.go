package alerts

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/alerts/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/mail"
	"github.com/headroom/headroom/internal/queue"
)

// job makes one delivery. It holds only ids.
type job struct {
	Delivery int64  `json:"delivery"`
	Webhook  *int64 `json:"webhook,omitempty"`
	Company  bool   `json:"company,omitempty"`
	// Bulk is set for what comes by the thousand, and can wait for any other alert.
	Bulk bool `json:"bulk,omitempty"`
}

func (job) Kind() string { return "alert" }

func (j job) Lane() queue.Lane {
	if j.Webhook == nil {
		return queue.Lane{Name: "alert mail", Width: 8}
	}
	lane := queue.Lane{Name: "webhook " + strconv.FormatInt(*j.Webhook, 10), Width: 1, Bulk: j.Bulk}
	if j.Company {
		if lane.Width = 8; j.Bulk {
			lane.Name += " in bulk"
		}
	}
	return lane
}

// parcel is all that an attempt needs.
type parcel struct {
	store.DeliveryGetToSendRow
	// account is nil in the test of a company's webhook.
	account *accounts.Account
	webhook store.Webhook
	// recipient is nil for a webhook, or if the person has left.
	recipient *Recipient
}

// result is how an attempt ended.
type result struct {
	outcome Outcome
	status  int
	detail  string
}

func (s *Service) deliver(ctx context.Context, j queue.Job[job]) error {
	var p parcel
	err := s.sparingly(ctx, func() (err error) { p, err = s.pack(ctx, j.Args.Delivery); return err })
	if errors.Is(err, pgx.ErrNoRows) || err == nil && State(p.State) != Pending {
		return nil
	} else if err != nil {
		return err
	}
	send := s.sendMail
	if p.WebhookID != nil {
		send = s.sendWebhook
	}
	r := send(ctx, &p)
	if r.outcome != Accepted && ctx.Err() != nil {
		return ctx.Err()
	}
	state := Failed
	if r.outcome == Accepted {
		state = Delivered
	} else if r.outcome.mayPass() && !p.Manual && j.Attempt < queue.MaxAttempts {
		state = Pending
	}
	if err := s.sparingly(ctx, func() error { return s.record(ctx, j.Args.Delivery, &p, state, r) }); err != nil || state != Pending {
		return err
	}
	return fmt.Errorf("delivery %d: %s: %s", j.Args.Delivery, r.outcome, r.detail)
}

func (s *Service) sparingly(ctx context.Context, query func() error) error {
	if err := s.connections.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.connections.Release(1)
	return query()
}

func (s *Service) pack(ctx context.Context, id int64) (p parcel, err error) {
	if p.DeliveryGetToSendRow, err = s.queries(ctx).DeliveryGetToSend(ctx, id); err != nil {
		return p, err
	}
	if p.AccountID != nil {
		list, err := accounts.Load(ctx, s.store.DB(ctx), []int64{*p.AccountID})
		if err != nil {
			return p, err
		}
		p.account = &list[0]
	}
	if p.WebhookID != nil {
		p.webhook, err = s.queries(ctx).WebhookGet(ctx, *p.WebhookID)
		return p, err
	}
	recipient, err := s.recipient(ctx, access.System(), p.account.ID, *p.UserID)
	if fault.Is(err, fault.NotFound) {
		return p, nil
	}
	p.recipient = &recipient
	return p, err
}

func (s *Service) record(ctx context.Context, id int64, p *parcel, state State, r result) error {
	const longestDetail = 300
	return s.store.Do(ctx, access.System(), func(ctx context.Context, tx *change.Tx) error {
		// An error may quote whatever the other server said.
		detail := strings.ToValidUTF8(strings.ReplaceAll(r.detail[:min(len(r.detail), longestDetail)], "\x00", ""), "")
		err := store.New(tx).DeliveryRecord(ctx, store.DeliveryRecordParams{
			ID: id, State: string(state), Outcome: string(r.outcome), Status: int32(r.status), Detail: detail, Now: tx.Now,
		})
		if err != nil || r.outcome != Gone {
			return err
		}
		return s.switchOff(ctx, &p.webhook)
	})
}

func (s *Service) sendMail(ctx context.Context, p *parcel) result {
	if p.recipient == nil {
		return result{outcome: Withdrawn}
	}
	message, err := p.letter()
	if err == nil {
		err = s.mail.Send(ctx, message)
	}
	switch {
	case err == nil:
		return result{outcome: Accepted}
	case errors.Is(err, mail.ErrRejected):
		return result{outcome: Bounced, detail: err.Error()}
	default:
		return result{outcome: Unreachable, detail: err.Error()}
	}
}
