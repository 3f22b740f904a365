package grants

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants/store"
	"github.com/headroom/headroom/internal/postgres"
)

// Answer is what goes with approving, declining or withdrawing a request.
type Answer struct {
	Note  string `json:"note,omitempty" doc:"Only staff see it. Declining a manager's request needs one."`
	Reply string `json:"reply,omitempty" doc:"For the partner who asked. Declining a partner's request needs one."`
}

// check trims the answer, and returns what is wrong with it.
func (in *Answer) check(r *Request, state RequestState) error {
	var fields fault.Fields
	in.Note, in.Reply = strings.TrimSpace(in.Note), strings.TrimSpace(in.Reply)
	fromPartner := r.Cause == PartnerAsked
	if in.Note != "" {
		fields.Text("note", in.Note, maxReasonChars)
	} else if state == Declined && !fromPartner {
		fields.Add("note", "is required to decline, so that the author knows why")
	}
	switch {
	case in.Reply != "" && !fromPartner:
		fields.Add("reply", "is only for a partner's request: use note")
	case in.Reply != "":
		fields.Text("reply", in.Reply, maxReasonChars)
	case state == Declined && fromPartner:
		fields.Add("reply", "is required to decline, so that the partner knows why")
	}
	return fields.Err()
}

// Approve makes the grant that a request asks for, and checks it again as of
// now. A manager's request needs an admin, and spends its author's budget. A
// partner's is granted in the approver's name and under their budget: if that
// needs an admin, it goes on waiting, with a referral.
func (s *Service) Approve(ctx context.Context, actor access.Actor, id int64, in Answer) (Request, error) {
	return s.decide(ctx, actor, id, Approved, in)
}

// Decline turns a request down.
func (s *Service) Decline(ctx context.Context, actor access.Actor, id int64, in Answer) (Request, error) {
	return s.decide(ctx, actor, id, Declined, in)
}

func (s *Service) decide(ctx context.Context, actor access.Actor, id int64, state RequestState, in Answer) (Request, error) {
	if err := actor.Require(access.ManageAccounts); err != nil {
		return Request{}, err
	}
	request, err := s.Request(ctx, actor, id)
	if err != nil {
		return Request{}, err
	}
	if !request.MayAnswer(actor) {
		return Request{}, actor.Require(access.Administer)
	}
	return s.answer(ctx, actor, request, state, in)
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
	return s.answer(ctx, actor, request, Withdrawn, in)
}

var answerActions = map[RequestState]string{Approved: "grant.approve", Declined: "grant.decline", Withdrawn: "grant.withdraw"}

// answer ends a request's wait. The same answer again changes nothing.
func (s *Service) answer(ctx context.Context, actor access.Actor, request Request, state RequestState, in Answer) (Request, error) {
	if err := in.check(&request, state); err != nil {
		return Request{}, err
	}
	var after Request
	id := request.ID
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
		params := store.RequestAnswerParams{
			ID: id, State: string(state), AnsweredBy: postgres.NullIfZero(actor.UserID), Now: tx.Now, Note: cmp.Or(in.Note, before.Note), Reply: in.Reply,
		}
		if state == Approved {
			// What a manager wrote for the partner was about an approval.
			params.Reply = cmp.Or(in.Reply, before.Reply)
			var referral Cause
			if params.GrantID, referral, err = fulfil(ctx, tx, actor, before); err != nil {
				return err
			}
			if referral != "" {
				after, err = refer(ctx, tx, before, params, referral)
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

// fulfil makes a request's grant and returns its id, or else why the actor needs an admin.
func fulfil(ctx context.Context, tx *change.Tx, actor access.Actor, r Request) (*int64, Cause, error) {
	if err := lockFor(ctx, tx, actor, r.AccountID); err != nil {
		return nil, "", err
	}
	d, err := r.draftFor(ctx, store.New(tx), actor, tx.Now)
	if fault.Is(err, fault.Invalid) {
		return nil, "", fault.New(fault.Conflict, "This request can no longer be granted: %s.", err)
	} else if err != nil || d.Cause != "" {
		return nil, d.Cause, err
	}
	row, err := insert(ctx, tx, d.row)
	if err != nil {
		return nil, "", err
	}
	tx.Touch(change.Account, r.AccountID)
	return &row.ID, "", nil
}

// draftFor returns what the actor's approval would do now.
func (r *Request) draftFor(ctx context.Context, q *store.Queries, actor access.Actor, now time.Time) (d Draft, err error) {
	if d.row, err = r.termsAt(now).checkFor(ctx, q, r.AccountID, now); err != nil {
		return d, err
	}
	d.row.TierName = r.TierName
	if sponsor := r.Sponsor(); r.Cause != PartnerAsked || sponsor != nil && actor.Can(access.Administer) {
		d.row.AuthorID, d.row.BudgetUnits = sponsor, r.BudgetUnits
		return d, nil
	}
	tier, err := findTier(ctx, q, r.Tier)
	if err != nil {
		return d, err
	}
	// Only an admin may still give terms that have since been withdrawn.
	tier.NeedsApproval = tier.NeedsApproval || tier.Archived
	err = d.weigh(ctx, q, actor, tier, r.BudgetUnits, now)
	return d, err
}

// Sponsor returns the manager whose budget an admin's approval spends, if there is one.
func (r *Request) Sponsor() *int64 {
	if r.Cause == PartnerAsked {
		return r.ReferredBy
	}
	return r.AuthorID
}

// refer leaves a partner's request waiting for an admin, with a manager's approval on it.
func refer(ctx context.Context, tx *change.Tx, before Request, answer store.RequestAnswerParams, cause Cause) (Request, error) {
	err := store.New(tx).RequestRefer(ctx, store.RequestReferParams{
		ID: before.ID, ReferredBy: answer.AnsweredBy, Referral: string(cause), Note: answer.Note, Reply: answer.Reply,
	})
	if err != nil {
		return Request{}, fmt.Errorf("refer request: %w", err)
	}
	return recordRequest(ctx, tx, "grant.refer", before.ID, &before)
}
