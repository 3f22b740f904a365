package export

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/billing/export/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
)

// Action is something that finance does to statements. Each leaves alone those
// that it does not apply to, so repeating one is harmless.
type Action string

// The actions.
const (
	// Send queues for Stripe those that are unsent or failing, if their account has a customer id.
	Send Action = "send"
	// Mark marks the unsent as sent by other means. One that is failing must be named by itself.
	Mark Action = "mark"
	// Unmark takes Mark back.
	Unmark Action = "unmark"
)

// Request is an action on one statement, or on those of a month.
type Request struct {
	Action      Action `json:"action" enum:"send,mark,unmark" doc:"send: to Stripe. mark: as sent by other means. unmark: take that back."`
	StatementID int64  `json:"statement_id,string,omitempty" doc:"One statement, in place of month."`
	Month       string `json:"month,omitempty" doc:"Such as 2027-03."`
	Through     int64  `json:"through,omitempty" doc:"With month: the last statement's number, which leaves out those frozen since a download. The default is all."`
}

// Outcome says how many statements an action changed.
type Outcome struct {
	Request
	Changed int64 `json:"changed"`
}

// Act carries out a request.
func (s *Service) Act(ctx context.Context, actor access.Actor, in Request) (Outcome, error) {
	if err := actor.Require(access.Bill); err != nil {
		return Outcome{}, err
	}
	switch {
	case in.Action != Send && in.Action != Mark && in.Action != Unmark:
		return Outcome{}, fault.On(fault.Invalid, "action", "must be %s, %s or %s", Send, Mark, Unmark)
	case in.Action == Send && !s.StripeOn():
		return Outcome{}, fault.New(fault.Conflict, "Stripe is off. It needs HEADROOM_STRIPE_KEY on every node, and the demo never sends.")
	case in.StatementID != 0 && (in.Month != "" || in.Through != 0):
		return Outcome{}, fault.On(fault.Invalid, "statement_id", "can't be given together with month or through")
	case in.Through < 0:
		return Outcome{}, fault.On(fault.Invalid, "through", "must be a statement's number")
	}
	out := Outcome{Request: in}
	err := s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		entry := change.Entry[Outcome]{Action: "export." + string(in.Action), After: &out}
		ids, err := s.choose(ctx, actor, in, &entry)
		if err != nil {
			return err
		}
		switch in.Action {
		case Send:
			out.Changed, err = s.send(ctx, tx, ids)
		case Mark:
			out.Changed, err = store.New(tx).ExportMark(ctx, store.ExportMarkParams{Ids: ids, FailedToo: in.StatementID != 0, Now: tx.Now})
		case Unmark:
			out.Changed, err = store.New(tx).ExportUnmark(ctx, store.ExportUnmarkParams{Ids: ids, Now: tx.Now})
		}
		if err != nil {
			return fmt.Errorf("%s statements: %w", in.Action, err)
		}
		return change.Audit(ctx, tx, entry)
	})
	return out, err
}

// choose returns the statements that a request names, and says in entry what it is about.
func (s *Service) choose(ctx context.Context, actor access.Actor, in Request, entry *change.Entry[Outcome]) (ids []int64, err error) {
	if in.StatementID != 0 {
		statement, err := s.statements.Get(ctx, actor, in.StatementID)
		entry.Subject, entry.AccountID = strconv.FormatInt(statement.ID, 10), statement.AccountID
		return []int64{statement.ID}, err
	}
	if entry.Subject, err = s.checkMonth(in.Month); err != nil {
		return nil, err
	}
	return s.queries(ctx).StatementListOfMonth(ctx, store.StatementListOfMonthParams{Month: entry.Subject, Through: cmp.Or(in.Through, math.MaxInt64)})
}
