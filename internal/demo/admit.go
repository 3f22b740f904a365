package demo

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/demo/store"
)

// bookkeeping lists the tables that have rows once Headroom has merely started.
var bookkeeping = []string{"headroom_migrations", "river_migration", "river_queue", "river_leader", "alert_watch", "install", "endpoint_settings", "links", "sign_in_attempts", "usage_lanes", "nodes", "burst_tiers", "grant_settings"}

// Admit returns an error unless the database is the demo's or holds no data,
// whether of Headroom's or not. It writes nothing, and needs no migration.
func Admit(ctx context.Context, db change.DB) error {
	tables, err := store.New(db).TableList(ctx)
	if err != nil {
		return err
	}
	if slices.Contains(tables, "headroom_migrations") && slices.Contains(tables, "install") {
		if ours, err := store.New(db).InstallLock(ctx); ours || err != nil {
			return err
		}
	}
	for _, table := range tables {
		if slices.Contains(bookkeeping, table) {
			continue
		}
		var used bool
		if err := db.QueryRow(ctx, "SELECT EXISTS (SELECT FROM "+pgx.Identifier{table}.Sanitize()+")").Scan(&used); err != nil {
			return err
		}
		if used {
			return fmt.Errorf("the database holds other data (in the table %q): give --demo an empty database or data folder, or leave --demo out", table)
		}
	}
	return nil
}

// claim marks the database as the demo's.
func (b *builder) claim(ctx context.Context) error {
	if err := Admit(ctx, b.tx); err != nil {
		return err
	}
	return store.New(b.tx).InstallMarkDemo(ctx)
}
