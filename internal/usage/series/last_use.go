package series

import (
	"context"
	"fmt"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/internal/usage/series/store"
)

// keyActivity holds the last minute in which each key of a batch made a call.
type keyActivity map[int64]int64

func (all keyActivity) addLine(line *usage.Line) {
	if line.Key != 0 {
		all[line.Key] = max(all[line.Key], line.Minute)
	}
}

func (all keyActivity) write(ctx context.Context, queries *store.Queries) error {
	var rows store.KeyActivityAddParams
	for id, minute := range all {
		rows.Keys, rows.Minutes = append(rows.Keys, id), append(rows.Minutes, minute)
	}
	return queries.KeyActivityAdd(ctx, rows)
}

// LastUse returns, by id, the start of the last minute in which each key made a
// call, allowed or refused. A key that never did is absent.
func (s *Service) LastUse(ctx context.Context, actor access.Actor, list []keys.Key) (map[int64]time.Time, error) {
	ids := make([]int64, len(list))
	for i := range list {
		if err := actor.RequireOn(access.Read, list[i].AccountID); err != nil {
			return nil, err
		}
		ids[i] = list[i].ID
	}
	rows, err := s.queries(ctx).KeyActivityList(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read when keys were used: %w", err)
	}
	last := make(map[int64]time.Time, len(rows))
	for _, row := range rows {
		last[row.KeyID] = time.Unix(row.Minute*60, 0).UTC()
	}
	return last, nil
}
