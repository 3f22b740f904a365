package alerts

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/alerts/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
)

// MostThresholds is how many an account may have.
const MostThresholds = 8

// Thresholds are the percentages of an account's allowance that raise an event.
type Thresholds struct {
	Percents []int32 `json:"thresholds" nullable:"false" doc:"Each from 1 to 100. Empty for none."`
}

// LoadThresholds returns those of each account, ascending. It checks no permission.
func LoadThresholds(ctx context.Context, db change.DB, accountIDs []int64) (map[int64][]int32, error) {
	rows, err := store.New(db).ThresholdList(ctx, accountIDs)
	if err != nil {
		return nil, fmt.Errorf("read thresholds: %w", err)
	}
	all := make(map[int64][]int32, len(accountIDs))
	for _, id := range accountIDs {
		all[id] = []int32{80, 100}
	}
	for _, row := range rows {
		all[row.AccountID] = row.Percents
	}
	return all, nil
}

// Thresholds returns an account's.
func (s *Service) Thresholds(ctx context.Context, actor access.Actor, accountID int64) (Thresholds, error) {
	if err := actor.RequireOn(access.Read, accountID); err != nil {
		return Thresholds{}, err
	}
	all, err := LoadThresholds(ctx, s.store.DB(ctx), []int64{accountID})
	return Thresholds{all[accountID]}, err
}

// SetThresholds replaces an account's. One that usage has already passed raises
// nothing until it is passed anew.
func (s *Service) SetThresholds(ctx context.Context, actor access.Actor, accountID int64, in Thresholds) (Thresholds, error) {
	after := Thresholds{append([]int32{}, slices.Compact(slices.Sorted(slices.Values(in.Percents)))...)}
	return after, s.write(ctx, actor, access.Represent, accountID, func(ctx context.Context, tx *change.Tx) error {
		if slices.ContainsFunc(after.Percents, func(p int32) bool { return p < 1 || p > 100 }) {
			return fault.On(fault.Invalid, "thresholds", "must each be from 1 to 100")
		}
		if len(after.Percents) > MostThresholds {
			return fault.On(fault.Invalid, "thresholds", "must be at most %d percentages", MostThresholds)
		}
		before, err := s.Thresholds(ctx, actor, accountID)
		if err != nil {
			return err
		}
		if err := store.New(tx).ThresholdPut(ctx, store.ThresholdPutParams{AccountID: accountID, Percents: after.Percents}); err != nil {
			return fmt.Errorf("save thresholds: %w", err)
		}
		return change.Audit(ctx, tx, change.Entry[Thresholds]{
			Action: "thresholds.set", Subject: strconv.FormatInt(accountID, 10), AccountID: accountID, Before: &before, After: &after,
		})
	})
}
