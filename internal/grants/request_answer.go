package grants

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants/store"
)

// MaxWaiting is the most requests of one account that wait at once.
const MaxWaiting = 50

// Answer is what goes with approving, declining or withdrawing a request.
type Answer struct {
	Note string `json:"note,omitempty" doc:"Only staff see it. Declining needs one."`
}

// ask stores a draft of a locked account as a request.
func ask(ctx context.Context, tx *change.Tx, actor access.Actor, d Draft) (*Request, error) {
	g, terms := d.row, d.terms
	waiting, err := Waiting(ctx, tx, []int64{g.AccountID}, tx.Now)
	if err != nil {
		return nil, err
	}
	if len(waiting) >= MaxWaiting {
		return nil, fault.New(fault.Conflict, "The account has %d requests waiting, which is the most. Withdraw one, or ask an admin to answer them.", MaxWaiting)
	}
	params := store.RequestInsertParams{
		AccountID: g.AccountID, TierName: g.TierName, BudgetUnits: g.BudgetUnits, Cause: string(d.Cause),
		AuthorID: g.AuthorID, TokenID: optionalID(actor.TokenID), CreatedAt: tx.Now,
	}
	terms.Reason, terms.Lifts, terms.Price, terms.StartsAt, terms.EndsAt = g.Reason, Lifts(g.Lifts), g.Price, nil, g.EndsAt
	if g.StartsAt.After(tx.Now) {
		terms.StartsAt, params.ExpiresAt = &g.StartsAt, g.EndsAt
	}
	if params.Terms, err = json.Marshal(terms); err != nil {
		return nil, fmt.Errorf("encode request: %w", err)
	}
	id, err := store.New(tx).RequestInsert(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("insert request: %w", err)
	}
	request, err := recordRequest(ctx, tx, "grant.request", id, nil)
	return &request, err
}

// Approve makes the grant that a request asks for, in its author's name and
// against their budget. It checks the grant again, as of now.
func (s *Service) Approve(ctx context.Context, actor access.Actor, id int64, in Answer) (Request, error) {
	if err := actor.Require(access.Administer); err != nil {
		return Request{}, err
	}
	return s.answer(ctx, actor, id, Approved, in)
}

// Decline turns a request down.
func (s *Service) Decline(ctx context.Context, actor access.Actor, id int64, in Answer) (Request, error) {
	if err := actor.Require(access.Administer); err != nil {
		return Request{}, err
	}
	return s.answer(ctx, actor, id, Declined, in)
}

// Withdraw takes a request back, for its author or an admin.
func (s *Service) Withdraw(ctx context.Context, actor access.Actor, id int64, in Answer) (Request, error) {
	if err := actor.Require(access.ManageAccounts); err != nil {
		return Request{}, err
	}
	request, err := s.Request(ctx, actor, id)
	if err != nil {
		return Request{}, err
	}
	if !request.IsBy(actor) && !actor.Can(access.Administer) {
		return Request{}, fault.New(fault.Forbidden, "Only its author or an admin may withdraw a request.")
	}
	return s.answer(ctx, actor, id, Withdrawn, in)
}

var answerActions = map[RequestState]string{Approved: "grant.approve", Declined: "grant.decline", Withdrawn: "grant.withdraw"}

// answer ends a request's wait. The same answer again changes nothing.
func (s *Service) answer(ctx context.Context, actor access.Actor, id int64, state RequestState, in Answer) (Request, error) {
	var fields fault.Fields
	note := strings.TrimSpace(in.Note)
	if note == "" && state == Declined {
		fields.Add("note", "is required to decline, so that the author knows why")
	} else if note != "" {
		fields.Text("note", note, maxReasonChars)
	}
	if err := fields.Err(); err != nil {
		return Request{}, err
	}
	var after Request
	err := s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		q := store.New(tx)
		if err := q.RequestLock(ctx, id); err != nil {
			return fmt.Errorf("lock request: %w", err)
		}
		before, err := findRequest(ctx, tx, id, tx.Now)
		if after = before; err != nil || before.State == state {
			return err
		}
		if before.State == Expired {
			return fault.New(fault.Conflict, "The end that this request asked for has passed. Ask again with other dates.")
		} else if before.State != Pending {
			return fault.New(fault.Conflict, "This request was already %s.", before.State)
		}
		params := store.RequestAnswerParams{ID: id, State: string(state), AnsweredBy: optionalID(actor.UserID), Now: tx.Now, Note: note}
		if state == Approved {
			if params.GrantID, err = fulfil(ctx, tx, before); err != nil {
				return err
			}
		}
		if err := q.RequestAnswer(ctx, params); err != nil {
			return fmt.Errorf("answer request: %w", err)
		}
		after, err = recordRequest(ctx, tx, answerActions[state], id, &before)
		return err
	})
	return after, err
}

// fulfil makes a request's grant, and returns its id.
func fulfil(ctx context.Context, tx *change.Tx, r Request) (*int64, error) {
	q := store.New(tx)
	if err := q.AccountLock(ctx, r.AccountID); err != nil {
		return nil, fmt.Errorf("lock account: %w", err)
	}
	g, err := r.termsAt(tx.Now).checkFor(ctx, q, r.AccountID, tx.Now)
	if fault.Is(err, fault.Invalid) {
		return nil, fault.New(fault.Conflict, "This request can no longer be granted: %s.", err)
	} else if err != nil {
		return nil, err
	}
	g.AuthorID, g.TierName, g.BudgetUnits = r.AuthorID, r.TierName, r.BudgetUnits
	row, err := insert(ctx, tx, g)
	if err != nil {
		return nil, err
	}
	tx.Touch(change.Account, r.AccountID)
	return &row.ID, nil
}

// recordRequest audits a request that was just written, and returns it.
func recordRequest(ctx context.Context, tx *change.Tx, action string, id int64, before *Request) (Request, error) {
	after, err := findRequest(ctx, tx, id, tx.Now)
	if err != nil {
		return after, err
	}
	return after, change.Audit(ctx, tx, change.Entry[Request]{
		Action: action, Subject: strconv.FormatInt(id, 10), AccountID: after.AccountID, Before: before, After: &after,
	})
}
