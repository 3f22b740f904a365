package app

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/app/store"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/demo"
	"github.com/headroom/headroom/internal/postgres"
	"github.com/headroom/headroom/internal/queue"
	"github.com/headroom/headroom/migrations"
)

// CreateToken returns the secret of a new API token, whether or not a node is running.
func CreateToken(ctx context.Context, storage Storage, name, role string) (secret string, err error) {
	err = withPeople(ctx, storage, func(people *auth.Service) (err error) {
		_, secret, err = people.CreateToken(ctx, access.System(), auth.NewToken{Name: name, Role: access.Role(strings.ToLower(strings.TrimSpace(role)))})
		return err
	})
	return secret, err
}

// RecoverAdmin makes a member of staff an active admin, whether or not a node is
// running. It returns the link, under publicURL, at which they set a new password.
func RecoverAdmin(ctx context.Context, storage Storage, publicURL, email string) (string, error) {
	settings := Settings{PublicURL: strings.TrimSpace(publicURL)}
	if err := settings.normalizePublicURL(); err != nil {
		return "", err
	}
	var link auth.Link
	err := withPeople(ctx, storage, func(people *auth.Service) (err error) {
		link, err = people.RecoverAdmin(ctx, email)
		return err
	})
	return settings.PublicURL + link.Path, err
}

func withPeople(ctx context.Context, storage Storage, use func(*auth.Service) error) error {
	return withStore(ctx, storage, func(s *change.Store) error { return use(auth.New(s)) })
}

// withStore gives a command the database, whether or not a node is running.
func withStore(ctx context.Context, storage Storage, use func(*change.Store) error) error {
	return withDatabaseURL(ctx, storage, func(url string) error {
		pool, err := openDatabase(ctx, url, storage.Demo)
		if err != nil {
			return err
		}
		defer pool.Close()
		if filled, err := store.New(pool).InstallIsDemo(ctx); storage.Demo && !filled {
			return cmp.Or(err, errors.New("there is no demo here yet: run `headroom serve --demo` first"))
		}
		return use(&change.Store{Pool: pool, Clock: time.Now})
	})
}

// openDatabase returns a pool on a migrated database. For the demo, it refuses
// one with other data before it changes anything.
func openDatabase(ctx context.Context, url string, forDemo bool) (*pgxpool.Pool, error) {
	pool, err := postgres.Open(ctx, url)
	if err != nil {
		return nil, wrong("database-url", "%w", err)
	}
	if forDemo {
		if err := demo.Admit(ctx, pool); err != nil {
			pool.Close()
			return nil, err
		}
	}
	if err := migrations.Up(ctx, pool, queue.Migrate); err != nil {
		pool.Close()
		return nil, wrong("database-url", "%w: name a database of Headroom's own, and a user who may create tables in it", err)
	}
	if err := migrations.Check(ctx, pool); err != nil {
		pool.Close()
		return nil, err
	}
	return pool, nil
}
