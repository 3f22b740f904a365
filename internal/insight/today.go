package insight

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/insight/store"
)

// How many concerns a group holds: of every kind, and of one kind.
const (
	GroupSize = 6
	PageSize  = 40
)

const (
	maxPage = 100_000
	// staleAfter is how long ago a node may have caught up before a reader of Today helps out.
	staleAfter = time.Minute
)

// Query says which part of Today to read.
type Query struct {
	// ManagerID, unless 0, keeps only that person's accounts.
	ManagerID int64
	// Kind, unless empty, keeps one group. Page counts its pages from 1.
	Kind Kind
	Page int
}

// Today is who needs somebody, the most urgent first.
type Today struct {
	Groups []Group `json:"groups" nullable:"false" doc:"A kind that has no concern has no group."`
	Behind bool    `json:"behind" doc:"Some accounts are yet to be reviewed, as after a start."`
}

// Group is the concerns of one kind.
type Group struct {
	Kind     Kind      `json:"kind"`
	Total    int64     `json:"total" doc:"On all pages."`
	Concerns []Concern `json:"concerns" nullable:"false"`
	More     bool      `json:"more" doc:"Whether more follow."`
}

// Today returns the worklist, to staff.
func (s *Service) Today(ctx context.Context, actor access.Actor, q Query) (Today, error) {
	if err := actor.Require(access.Read); err != nil {
		return Today{}, err
	}
	now := s.store.Now()
	params, err := q.check(now)
	if err != nil {
		return Today{}, err
	}
	today := Today{Groups: []Group{}}
	if today.Behind, err = s.helpReview(ctx, now); err != nil {
		return Today{}, err
	}
	rows, err := store.New(s.store.DB(ctx)).ConcernList(ctx, params)
	if err != nil {
		return Today{}, fmt.Errorf("list concerns: %w", err)
	}
	current, err := s.confirm(ctx, rows, now)
	if err != nil {
		return Today{}, err
	}
	for _, kind := range Kinds() {
		group, listed := Group{Kind: kind, Concerns: append([]Concern{}, current[kind]...)}, params.Skip
		for _, row := range rows {
			if Kind(row.Kind) == kind {
				group.Total, listed = row.Total, listed+1
			}
		}
		group.More = listed < group.Total
		if group.Total += params.Skip + int64(len(group.Concerns)) - listed; group.Total > 0 {
			slices.SortStableFunc(group.Concerns, func(a, b Concern) int { return cmp.Compare(a.rank, b.rank) })
			today.Groups = append(today.Groups, group)
		}
	}
	return today, nil
}

func (q Query) check(now time.Time) (store.ConcernListParams, error) {
	params := store.ConcernListParams{Now: now, Soon: now.Add(EndingWithin), Kind: string(q.Kind), ManagerID: q.ManagerID, Most: GroupSize}
	var problems fault.Fields
	switch {
	case q.Page < 0 || q.Page > maxPage:
		problems.Add("page", "must be from 1 to %d", maxPage)
	case q.Kind == "" && q.Page > 1:
		problems.Add("page", "needs a kind")
	case slices.Contains(Kinds(), q.Kind):
		params.Most, params.Skip = PageSize, int64(max(q.Page-1, 0))*PageSize
	case q.Kind != "":
		problems.Add("kind", "must be one of %v", Kinds())
	}
	return params, problems.Err()
}

// confirm returns, by kind, those of the listed concerns that still hold.
func (s *Service) confirm(ctx context.Context, rows []store.ConcernListRow, now time.Time) (map[Kind][]Concern, error) {
	ids := make([]int64, len(rows))
	for i, row := range rows {
		ids[i] = row.AccountID
	}
	found, err := s.look(ctx, ids, now)
	if err != nil {
		return nil, err
	}
	requests, err := grants.Waiting(ctx, s.store.DB(ctx), ids, now)
	if err != nil {
		return nil, err
	}
	current := map[Kind][]Concern{}
	for _, row := range rows {
		if c, holds := found[row.AccountID].find(Kind(row.Kind), row.Ref, requests, now); holds {
			current[c.Kind] = append(current[c.Kind], c)
		}
	}
	return current, nil
}

func (f Assessment) find(kind Kind, ref int64, requests []grants.Request, now time.Time) (Concern, bool) {
	for i := range requests {
		if r := &requests[i]; kind == RequestWaiting && r.ID == ref {
			c := f.concern(kind, &r.CreatedAt, r.ID)
			c.Request = r
			return c, true
		}
	}
	for i := range f.Grants {
		if g := &f.Grants[i].Grant; kind == GrantEnding && g.ID == ref && f.Open(now) {
			c := f.concern(kind, g.EndsAt, g.EndsAt.Unix())
			c.Grant = g
			return c, true
		}
	}
	for _, c := range f.Concerns {
		if c.Kind == kind {
			return c, true
		}
	}
	return Concern{}, false
}

// Manages reports whether the actor is the manager of any account.
func (s *Service) Manages(ctx context.Context, actor access.Actor) (bool, error) {
	manages, err := store.New(s.store.DB(ctx)).ManagerHasAccounts(ctx, actor.UserID)
	if err != nil {
		return false, fmt.Errorf("look for managed accounts: %w", err)
	}
	return manages, nil
}
