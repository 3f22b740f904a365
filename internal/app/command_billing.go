package app

import (
	"context"
	"io"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/billing/export"
	"github.com/headroom/headroom/internal/billing/reconcile"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/insight/reports"
	"github.com/headroom/headroom/internal/services"
	"github.com/headroom/headroom/internal/sheet/table"
	"github.com/headroom/headroom/internal/usage/series"
)

// ExportStatements writes a file of statements.
func ExportStatements(ctx context.Context, storage Storage, filter export.Filter, format table.Format, w io.Writer) error {
	return withStore(ctx, storage, refuse, func(s *change.Store) error {
		return services.New(s, nil, services.Outbound{}).Exports.Write(ctx, access.System(), filter, format, w)
	})
}

// ExportReport writes a report.
func ExportReport(ctx context.Context, storage Storage, report reports.Any, filter reports.Filter, format table.Format, w io.Writer) error {
	return withStore(ctx, storage, refuse, func(s *change.Store) error {
		return report.Write(ctx, services.New(s, nil, services.Outbound{}).Reports, access.System(), filter, format, w)
	})
}

// Reconcile runs a reconciliation.
func Reconcile(ctx context.Context, storage Storage, redis Redis) (result reconcile.Result, err error) {
	if err := redis.normalize(); err != nil {
		return result, err
	}
	err = withStore(ctx, storage, refuse, func(s *change.Store) error {
		return withEnforcer(ctx, s.Pool, storage, redis, func(enforcer *enforce.Enforcer) (err error) {
			s.Clock = enforcer.Now
			history := series.New(s)
			result, err = reconcile.New(s, enforcer, history, billing.New(s, history)).Now(ctx, access.System())
			return err
		})
	})
	return result, err
}
