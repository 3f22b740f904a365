package grants

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants/store"
	"github.com/headroom/headroom/internal/postgres"
)

// How many of a partner's requests may wait at once, and be made in a day.
const (
	MaxAsking   = 5
	maxAskedDay = 20
)

// Wish is what a partner asks for.
type Wish struct {
	Tier     string     `json:"tier" doc:"The slug of a tier that is offered to partners."`
	Reason   string     `json:"reason" doc:"The account's members see it."`
	StartsAt *time.Time `json:"starts_at,omitempty" doc:"The default is when it is approved."`
	EndsAt   *time.Time `json:"ends_at,omitempty" doc:"To end it sooner than the tier does."`
}

// Offered returns the tiers that an account may ask for, without their notes for staff.
func (s *Service) Offered(ctx context.Context, actor access.Actor, accountID int64) ([]Tier, error) {
	if err := actor.RequireOn(access.Read, accountID); err != nil {
		return nil, err
	}
	currency, err := Currency(ctx, s.store.DB(ctx), accountID)
	if err != nil {
		return nil, err
	}
	tiers, err := s.Tiers(ctx, access.System(), false)
	for i := range tiers {
		tiers[i].Description = ""
	}
	return slices.DeleteFunc(tiers, func(t Tier) bool { return !t.Offered || !t.SoldIn(currency) }), err
}

// Ask makes a request in an account's name, for its manager to answer.
func (s *Service) Ask(ctx context.Context, actor access.Actor, accountID int64, in Wish) (Request, error) {
	if err := actor.RequireOn(access.Represent, accountID); err != nil {
		return Request{}, err
	}
	var request Request
	err := s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		q := store.New(tx)
		if err := q.AccountLock(ctx, accountID); err != nil {
			return fmt.Errorf("lock account: %w", err)
		}
		d, err := s.draftWish(ctx, actor, accountID, in, tx.Now)
		if err != nil {
			return err
		}
		asked, err := q.RequestCountAsked(ctx, store.RequestCountAskedParams{AccountID: accountID, Now: tx.Now, Since: tx.Now.Add(-24 * time.Hour)})
		switch {
		case err != nil:
			return fmt.Errorf("count requests: %w", err)
		case asked.Waiting >= MaxAsking:
			return fault.New(fault.Conflict, "%d requests are waiting, which is the most. Withdraw one, or wait for an answer.", MaxAsking)
		case asked.Recent >= maxAskedDay:
			return fault.New(fault.TooMany, "An account may ask %d times in a day. Try again tomorrow.", maxAskedDay)
		}
		made, err := ask(ctx, tx, actor, d)
		if err == nil {
			request = made.shownTo(actor)
		}
		return err
	})
	return request, err
}

func (s *Service) draftWish(ctx context.Context, actor access.Actor, accountID int64, in Wish, now time.Time) (d Draft, err error) {
	offered, err := s.Offered(ctx, actor, accountID)
	if err != nil {
		return d, err
	}
	if !slices.ContainsFunc(offered, func(t Tier) bool { return strings.EqualFold(t.Slug, strings.TrimSpace(in.Tier)) }) {
		return d, fault.On(fault.Invalid, "tier", "must be one of those on offer")
	}
	// The hour is for the time that it takes to fill the form in.
	if in.StartsAt != nil && in.StartsAt.Before(now.Add(-time.Hour)) {
		return d, fault.On(fault.Invalid, "starts_at", "is in the past: choose a later one, or leave it empty to start on approval")
	}
	q := store.New(s.store.DB(ctx))
	terms, tier, err := Input{Tier: in.Tier, Reason: in.Reason, StartsAt: in.StartsAt}.withTier(ctx, q, accountID, now)
	if err != nil {
		return d, err
	}
	if in.EndsAt != nil {
		if terms.EndsAt != nil && in.EndsAt.After(*terms.EndsAt) {
			return d, fault.On(fault.Invalid, "ends_at", "is later than %s lasts: choose an earlier end, or leave it empty", tier.Name)
		}
		terms.EndsAt = in.EndsAt
	}
	d = Draft{Cause: PartnerAsked, terms: terms, fixedEnd: in.EndsAt != nil}
	d.row, err = terms.checkFor(ctx, q, accountID, now)
	d.row.TierName, d.row.AuthorID, d.row.BudgetUnits = tier.Name, postgres.NullIfZero(actor.UserID), tier.BudgetUnits()
	return d, err
}

// Asked lists up to limit of the requests that an account made itself, newest
// first. After is the id of the last one on the page before, or 0.
func (s *Service) Asked(ctx context.Context, actor access.Actor, accountID, after int64, limit int) ([]Request, error) {
	if err := actor.RequireOn(access.Read, accountID); err != nil {
		return nil, err
	}
	now := s.store.Now()
	rows, err := store.New(postgres.PlanAfresh(s.store.DB(ctx))).RequestList(ctx, store.RequestListParams{
		AccountID: accountID, Cause: string(PartnerAsked), Now: now, After: after, Most: int64(max(limit, 0)),
	})
	if err != nil {
		return nil, fmt.Errorf("list requests: %w", err)
	}
	list, err := requestsFrom(rows, now)
	for i := range list {
		list[i] = list[i].shownTo(actor)
	}
	return list, err
}

// TakeBack withdraws a request that an account made itself. Any other is not found.
func (s *Service) TakeBack(ctx context.Context, actor access.Actor, accountID, id int64) (Request, error) {
	if err := actor.RequireOn(access.Represent, accountID); err != nil {
		return Request{}, err
	}
	request, err := findRequest(ctx, s.store.DB(ctx), id, s.store.Now())
	if err != nil {
		return Request{}, err
	}
	if request.AccountID != accountID || request.Cause != PartnerAsked {
		return Request{}, errNoRequest()
	}
	request, err = s.answer(ctx, actor, request, Withdrawn, Answer{})
	return request.shownTo(actor), err
}

func (r *Request) shownTo(actor access.Actor) Request {
	shown := *r
	if !actor.Can(access.Read) {
		shown.Note, shown.Referral, shown.BudgetUnits = "", "", 0
		shown.AuthorID, shown.TokenID, shown.AnsweredBy, shown.ReferredBy = nil, nil, nil, nil
		if r.AnsweredAt == nil {
			shown.Reply = ""
		}
	}
	return shown
}
