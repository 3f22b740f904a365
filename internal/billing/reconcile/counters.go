package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/billing/reconcile/store"
	"github.com/headroom/headroom/internal/usage"
)

const (
	// looks is how often a counter that differs is read again.
	looks = 15
	// mostWatched is about how many counters that differ are held in memory.
	mostWatched = 5000
	// probesAtOnce lets reads share Redis's batches, without crowding out calls.
	probesAtOnce = 32
	// longestPeriod outlasts one that bridges a change of anchor.
	longestPeriod = 50 * 24 * time.Hour
)

// probe is an account, or one of its keys, to ask Redis about.
type probe = store.ProbeListRow

// span is the values that one side has shown for a counter.
type span struct{ low, high, last int64 }

func (s span) with(n int64) span { return span{min(s.low, n), max(s.high, n), n} }

type watch struct {
	probe
	redis, ledger span
}

// met reports whether either side has been where the other has. Usage in flight
// makes one side follow the other; a wrong counter keeps them apart.
func (w watch) met() bool { return w.redis.low <= w.ledger.high && w.ledger.low <= w.redis.high }

func (s *Service) checkCounters(ctx context.Context, check *Check) error {
	apart := map[usage.Counter]watch{}
	err := s.eachBatch(ctx, func(ids []int64) error {
		now := s.store.Now()
		probes, err := s.queries(ctx).ProbeList(ctx, store.ProbeListParams{
			Accounts: ids, Recent: now.Add(-longestPeriod).Unix(), Now: now, Included: int16(usage.Included), KeyCap: int16(usage.KeyCap),
		})
		if err != nil {
			return fmt.Errorf("list active accounts: %w", err)
		}
		seen, err := s.look(ctx, probes)
		if err != nil {
			return err
		}
		check.Compared += int64(len(seen))
		maps.DeleteFunc(seen, func(_ usage.Counter, w watch) bool { return w.met() })
		if maps.Copy(apart, seen); len(apart) < mostWatched {
			return nil
		}
		return s.judge(ctx, apart, check)
	})
	if err != nil {
		return err
	}
	return s.judge(ctx, apart, check)
}

// judge watches counters, names those that stay apart, and forgets them all.
func (s *Service) judge(ctx context.Context, apart map[usage.Counter]watch, check *Check) error {
	defer clear(apart)
	for i := 0; i < looks && len(apart) > 0; i++ {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(s.patience / looks):
		}
		if err := s.lookAgain(ctx, apart, check); err != nil {
			return err
		}
	}
	for _, c := range slices.SortedFunc(maps.Keys(apart), compareCounters) {
		check.compare(usage.AccountPeriod{Account: c.Account, Period: c.Period}, counterName(c)+" in Redis", apart[c].ledger.last, apart[c].redis.last)
	}
	return nil
}

// lookAgain drops the counters whose sides have met, or whose period or grant has ended.
func (s *Service) lookAgain(ctx context.Context, apart map[usage.Counter]watch, check *Check) error {
	probes := map[probe]bool{}
	for _, w := range apart {
		probes[w.probe] = true
	}
	seen, err := s.look(ctx, slices.Collect(maps.Keys(probes)))
	if err != nil {
		return err
	}
	for counter, w := range apart {
		now, live := seen[counter]
		w.redis, w.ledger = w.redis.with(now.redis.last), w.ledger.with(now.ledger.last)
		if apart[counter] = w; live && !w.met() {
			continue
		}
		if delete(apart, counter); !live || !now.met() {
			check.InFlight++
		}
	}
	return nil
}

// look reads counters in Redis, and then in the ledger.
func (s *Service) look(ctx context.Context, probes []probe) (map[usage.Counter]watch, error) {
	var (
		mu   sync.Mutex
		seen = map[usage.Counter]watch{}
	)
	reads, reading := errgroup.WithContext(ctx)
	reads.SetLimit(probesAtOnce)
	for _, p := range probes {
		reads.Go(func() error {
			if err := reading.Err(); err != nil {
				return err
			}
			counted, err := s.enforcer.Counted(reading, access.System(), p.AccountID, p.KeyID, p.Capped)
			mu.Lock()
			defer mu.Unlock()
			for counter, n := range counted {
				seen[counter] = watch{probe: p, redis: span{n, n, n}}
			}
			return err
		})
	}
	if err := reads.Wait(); err != nil {
		return nil, fmt.Errorf("read Redis: %w", err)
	}
	rows, err := usage.NewLedger(s.store.DB(ctx), s.store.Now).Rows(ctx, slices.Collect(maps.Keys(seen)))
	if err != nil {
		return nil, fmt.Errorf("read the ledger: %w", err)
	}
	for _, row := range rows {
		w := seen[row.Counter]
		w.ledger = span{row.Total, row.Total, row.Total}
		seen[row.Counter] = w
	}
	return seen, nil
}

func compareCounters(a, b usage.Counter) int {
	return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Ref, b.Ref))
}

func counterName(c usage.Counter) string {
	switch c.Kind {
	case usage.Overage:
		return "Overage units"
	case usage.GrantUnits:
		return fmt.Sprint("Units of grant ", c.Ref)
	case usage.GrantTokens:
		return fmt.Sprint("Tokens of grant ", c.Ref)
	case usage.KeyCap:
		return fmt.Sprint("Capped units of key ", c.Ref)
	default:
		return "Included units"
	}
}
