package reports

import (
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/pace"
)

// result is a report that has been worked out.
type result[G, R any] struct {
	groups []G
	count  int64
	// rows can be read once, while the context that made them lasts.
	rows iter.Seq2[R, error]
}

// groupKey is what the rows of one group have in common.
type groupKey [4]string

// recipe makes a report of rows that each belong to one account. Neither of its orders has ties.
type recipe[G, R any] struct {
	rows       func(*Service, context.Context, *selection, batch) ([]R, error)
	rowOrder   func(a, b R) int
	groupOf    func(*R) groupKey
	add        func(*G, *R) error
	groupOrder func(a, b G) int
}

func (c recipe[G, R]) build(ctx context.Context, s *Service, sel *selection) (made result[G, R], err error) {
	groups := map[groupKey]G{}
	made.rows, err = sorted(ctx, c.rowOrder, func(put func(R) error) error {
		return s.eachBatch(ctx, sel, func(b batch) error {
			rows, err := c.rows(s, ctx, sel, b)
			if err != nil {
				return err
			}
			if made.count += int64(len(rows)); made.count > int64(s.maxRows) {
				return errTooManyRows
			}
			for i := range rows {
				key := c.groupOf(&rows[i])
				group := groups[key]
				if err := c.add(&group, &rows[i]); err != nil {
					return err
				}
				groups[key] = group
				if err := put(rows[i]); err != nil {
					return err
				}
			}
			return nil
		})
	})
	made.groups = slices.AppendSeq([]G{}, maps.Values(groups))
	slices.SortFunc(made.groups, c.groupOrder)
	return made, err
}

// batch is some of a report's accounts.
type batch struct {
	// ids is in the order of slugs.
	ids  []int64
	byID map[int64]*accounts.Account
}

// eachBatch calls each for the accounts that a selection keeps, archived ones too.
func (s *Service) eachBatch(ctx context.Context, sel *selection, each func(batch) error) (err error) {
	db := s.store.DB(ctx)
	for after, more := "", true; more && err == nil; {
		err = pace.Step(ctx, func() error {
			size := pace.Batch(ctx, accountBatch)
			ids, err := accounts.Select(ctx, db, accounts.Selection{Search: sel.Search, Archived: true, After: after, Most: size})
			if more = len(ids) == size; err != nil || len(ids) == 0 {
				return err
			}
			list, err := accounts.Load(ctx, db, ids)
			if err != nil {
				return err
			}
			after = list[len(list)-1].Slug
			b := batch{byID: make(map[int64]*accounts.Account, len(list))}
			for i := range list {
				if account := &list[i]; sel.planID == 0 || account.StintAt(sel.now).PlanID == sel.planID {
					b.ids, b.byID[account.ID] = append(b.ids, account.ID), account
				}
			}
			return each(b)
		})
	}
	return err
}
