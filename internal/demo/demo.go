// Package demo fills a database with a made-up API company, and keeps a little
// traffic flowing through it. Every name and number in it is invented.
//
// Policy is written through the services and history through the ledger and its
// rollup, so every total agrees as it would in real use.
package demo

import (
	"context"
	"fmt"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/demo/store"
)

const day = 24 * time.Hour

// Demo is a filled database, and the ways into it.
type Demo struct {
	// SignIns has a link for each role that has a user.
	SignIns []SignIn
	// Key is a secret of the demo partner's account. Live traffic does not use it.
	Key string

	clock   func() time.Time
	callers []caller
}

// builder writes the demo inside one change.
type builder struct {
	store *change.Store
	tx    *change.Tx
	now   time.Time
	// actors holds the demo's people by role.
	actors map[access.Role]access.Actor
	// secondManager is set only while the company is founded.
	secondManager access.Actor
}

// at dates the writes that follow.
func (b *builder) at(t time.Time) { b.tx.Now = t }

// Prepare fills an empty database, or brings an earlier demo's history up to
// now, and issues new credentials. It refuses a database that holds anything
// else. It is one transaction, so if it is interrupted nothing has happened.
func Prepare(ctx context.Context, s *change.Store) (*Demo, error) {
	d := &Demo{clock: s.Now}
	err := s.Do(ctx, access.System(), func(ctx context.Context, tx *change.Tx) error {
		b := &builder{store: &change.Store{Pool: s.Pool, Clock: func() time.Time { return tx.Now }}, tx: tx, now: tx.Now}
		b.actors = map[access.Role]access.Actor{}
		if err := change.AllowPauses(ctx, tx); err != nil {
			return err
		}
		ours, err := store.New(tx).InstallLock(ctx)
		if err != nil {
			return err
		}
		steps := []func(context.Context) error{b.findPeople, b.writeHistory, b.renewGrants}
		if !ours {
			steps = []func(context.Context) error{b.claim, b.foundCompany, b.writeHistory, b.closeBooks, b.addAlerts, b.sendStatements}
		}
		for _, step := range steps {
			if err := step(ctx); err != nil {
				return err
			}
		}
		return b.issueCredentials(ctx, d)
	})
	if err != nil {
		return nil, fmt.Errorf("prepare the demo: %w", err)
	}
	return d, nil
}
