package app

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"strings"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/billing/export"
	"github.com/headroom/headroom/internal/billing/reconcile"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/insight/reports"
	"github.com/headroom/headroom/internal/localdb"
	"github.com/headroom/headroom/internal/services"
	"github.com/headroom/headroom/internal/sheet/table"
	"github.com/headroom/headroom/internal/usage/series"
)

// ExportStatements writes a file of statements, whether or not a node is running.
func ExportStatements(ctx context.Context, storage Storage, filter export.Filter, format table.Format, w io.Writer) error {
	return withStore(ctx, storage, func(s *change.Store) error {
		return services.New(s, nil, services.Outbound{}).Exports.Write(ctx, access.System(), filter, format, w)
	})
}

// ExportReport writes a report, whether or not a node is running.
func ExportReport(ctx context.Context, storage Storage, report reports.Any, filter reports.Filter, format table.Format, w io.Writer) error {
	return withStore(ctx, storage, func(s *change.Store) error {
		return report.Write(ctx, services.New(s, nil, services.Outbound{}).Reports, access.System(), filter, format, w)
	})
}

// Reconcile runs a reconciliation as a node of its own, whether or not others
// are running. Without a redisURL it uses the private Redis of the data folder.
func Reconcile(ctx context.Context, storage Storage, redisURL, redisMode string) (result reconcile.Result, err error) {
	if err := choose("redis-mode", &redisMode, "single", "sentinel", "cluster"); err != nil {
		return result, err
	}
	if redisURL = strings.TrimSpace(redisURL); redisURL == "" {
		dir, err := storage.makeDataDir()
		if err != nil {
			return result, err
		}
		var release func()
		if redisURL, release, err = localdb.BorrowRedis(ctx, dir); errors.Is(err, os.ErrNotExist) {
			return result, wrong("redis-url", "must name the Redis that the nodes use, since none has run with a private one in %s", dir)
		} else if err != nil {
			return result, err
		}
		defer release()
	}
	err = withStore(ctx, storage, func(s *change.Store) error {
		enforcer, err := enforce.Open(ctx, enforce.Config{
			Pool: s.Pool, RedisURL: redisURL, RedisMode: redisMode, RedisTimeout: longestRedisTimeout, Logger: slog.New(slog.DiscardHandler),
		})
		if err != nil {
			return err
		}
		s.Clock = enforcer.Now
		history := series.New(s)
		result, err = reconcile.New(s, enforcer, history, billing.New(s, history)).Now(ctx, access.System())
		closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
		defer cancel()
		return errors.Join(err, enforcer.Close(closing))
	})
	return result, err
}
