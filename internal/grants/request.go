package grants

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants/store"
	"github.com/headroom/headroom/internal/postgres"
)

// RequestState is where a request stands.
type RequestState string

// The states of a request.
const (
	Pending   RequestState = "waiting"
	Approved  RequestState = "approved"
	Declined  RequestState = "declined"
	Withdrawn RequestState = "withdrawn"
	// Expired is a request with fixed dates whose end passed unanswered.
	Expired RequestState = "expired"
)

// Request is a grant that was asked for. It gives nothing. A partner sees only
// those that their account asked for, without what staff say among themselves.
type Request struct {
	ID        int64  `json:"id,string"`
	AccountID int64  `json:"account_id,string"`
	Account   string `json:"account"`
	// AccountName is as it is now.
	AccountName string       `json:"account_name"`
	State       RequestState `json:"state" doc:"waiting, approved, declined, withdrawn or expired."`
	Cause       Cause        `json:"cause" doc:"Why it needs an admin: token_has_no_owner, tier_needs_approval, custom_burst, stacked_burst or over_budget. Or partner_asked, which a manager may answer."`
	// Input has its tier's numbers as they were. With no StartsAt, the grant
	// starts when it is approved, and lasts as long as from CreatedAt to EndsAt.
	Input
	TierName string `json:"tier_name,omitempty"`
	// BudgetUnits is what approving it takes from its author's budget.
	BudgetUnits int64      `json:"budget_units"`
	AuthorID    *int64     `json:"author_id,string"`
	TokenID     *int64     `json:"token_id,string"`
	CreatedAt   time.Time  `json:"created_at"`
	AnsweredBy  *int64     `json:"answered_by,string"`
	AnsweredAt  *time.Time `json:"answered_at"`
	Note        string     `json:"note"`
	Reply       string     `json:"reply" doc:"What the partner who asked is told."`
	ReferredBy  *int64     `json:"referred_by,string" doc:"The manager who approved a partner's request that needs an admin too."`
	Referral    Cause      `json:"referral,omitempty" doc:"Why it needs one, as in cause."`
	GrantID     *int64     `json:"grant_id,string" doc:"The grant that approving it made."`
}

// termsAt returns what approving the request at t would grant.
func (r *Request) termsAt(t time.Time) Input {
	terms := r.Input
	if terms.StartsAt == nil && terms.EndsAt != nil {
		terms.EndsAt = new(terms.EndsAt.Add(t.Sub(r.CreatedAt)))
	}
	return terms
}

// Asked returns the grant as it was asked for, without an id.
func (r *Request) Asked() Grant { return r.ApprovedAt(r.CreatedAt) }

// ApprovedAt returns the grant that approving the request at t would make, without an id.
func (r *Request) ApprovedAt(t time.Time) Grant {
	return unsaved(r.termsAt(t).check(new(fault.Fields), t))
}

// IsBy reports whether the actor made the request, in person or by token.
func (r *Request) IsBy(actor access.Actor) bool {
	return r.AuthorID != nil && *r.AuthorID == actor.UserID || r.TokenID != nil && *r.TokenID == actor.TokenID
}

// MayAnswer reports whether the actor may approve or decline the request.
func (r *Request) MayAnswer(actor access.Actor) bool {
	return actor.Can(access.Administer) || r.Cause == PartnerAsked && actor.Can(access.ManageAccounts)
}

func requestFrom(joined store.RequestGetRow, now time.Time) (Request, error) {
	row := joined.GrantRequest
	r := Request{
		ID: row.ID, AccountID: row.AccountID, Account: joined.Slug, AccountName: joined.Name,
		State: RequestState(row.State), Cause: Cause(row.Cause), TierName: row.TierName, BudgetUnits: row.BudgetUnits,
		AuthorID: row.AuthorID, TokenID: row.TokenID, CreatedAt: row.CreatedAt,
		AnsweredBy: row.AnsweredBy, AnsweredAt: row.AnsweredAt, Note: row.Note, GrantID: row.GrantID,
		Reply: row.Reply, ReferredBy: row.ReferredBy, Referral: Cause(row.Referral),
	}
	if r.State == Pending && !lastsPast(row.ExpiresAt, now) {
		r.State = Expired
	}
	if err := json.Unmarshal(row.Terms, &r.Input); err != nil {
		return r, fmt.Errorf("read request %d: %w", row.ID, err)
	}
	return r, nil
}

func requestsFrom[Row store.RequestListRow | store.RequestListWaitingRow](rows []Row, now time.Time) (list []Request, err error) {
	list = make([]Request, len(rows))
	for i, row := range rows {
		if list[i], err = requestFrom(store.RequestGetRow(row), now); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// Waiting returns the requests of the given accounts that wait for an answer,
// oldest first. They are for staff only.
func Waiting(ctx context.Context, db change.DB, accountIDs []int64, now time.Time) ([]Request, error) {
	rows, err := store.New(db).RequestListWaiting(ctx, store.RequestListWaitingParams{AccountIds: accountIDs, Now: now})
	if err != nil {
		return nil, fmt.Errorf("list waiting requests: %w", err)
	}
	return requestsFrom(rows, now)
}

// RequestFilter selects a page of requests.
type RequestFilter struct {
	// AccountID is 0 for every account.
	AccountID int64
	// Waiting keeps only those that wait, or only the others. Nil keeps all.
	Waiting *bool
	// After is the id of the last request of the page before, or 0.
	After int64
	Limit int
}

// Requests lists requests, newest first.
func (s *Service) Requests(ctx context.Context, actor access.Actor, filter RequestFilter) ([]Request, error) {
	if err := actor.Require(access.Read); err != nil {
		return nil, err
	}
	now := s.store.Now()
	rows, err := store.New(postgres.PlanAfresh(s.store.DB(ctx))).RequestList(ctx, store.RequestListParams{
		AccountID: filter.AccountID, Waiting: filter.Waiting, Now: now, After: filter.After, Most: int64(max(filter.Limit, 0)),
	})
	if err != nil {
		return nil, fmt.Errorf("list requests: %w", err)
	}
	return requestsFrom(rows, now)
}

// Request returns one request.
func (s *Service) Request(ctx context.Context, actor access.Actor, id int64) (Request, error) {
	if err := actor.Require(access.Read); err != nil {
		return Request{}, err
	}
	return findRequest(ctx, s.store.DB(ctx), id, s.store.Now())
}

func errNoRequest() error { return fault.New(fault.NotFound, "There is no such request.") }

func findRequest(ctx context.Context, db change.DB, id int64, now time.Time) (Request, error) {
	row, err := store.New(db).RequestGet(ctx, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return Request{}, errNoRequest()
	} else if err != nil {
		return Request{}, fmt.Errorf("get request: %w", err)
	}
	return requestFrom(row, now)
}
