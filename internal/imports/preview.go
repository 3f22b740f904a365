package imports

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/imports/store"
)

const previewLifetime = time.Hour

// Previews keeps what was read from a person's file until they confirm it, on
// any node. F is stored as JSON, and must hold no secret.
type Previews[F any] struct {
	Store *change.Store
	// Kind tells one sort of import from another.
	Kind string
}

// Keep stores a file in place of the person's last one, and returns its id.
func (p Previews[F]) Keep(ctx context.Context, actor access.Actor, file F) (string, error) {
	content, err := json.Marshal(file)
	if err != nil {
		return "", err
	}
	id := rand.Text()
	err = store.New(p.Store.DB(ctx)).PreviewUpsert(ctx, store.PreviewUpsertParams{
		UserID: actor.UserID, Kind: p.Kind, ID: []byte(id), Content: content, ExpiresAt: p.Store.Now().Add(previewLifetime),
	})
	if err != nil {
		return "", fmt.Errorf("keep preview: %w", err)
	}
	return id, nil
}

// Confirm applies a kept file and forgets it in one change, so it is applied once.
func (p Previews[F]) Confirm(ctx context.Context, actor access.Actor, id string, apply func(context.Context, F) error) error {
	return p.Store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		if err := change.AllowPauses(ctx, p.Store.DB(ctx)); err != nil {
			return err
		}
		content, err := store.New(tx).PreviewTake(ctx, store.PreviewTakeParams{UserID: actor.UserID, Kind: p.Kind, ID: []byte(id), Now: tx.Now})
		if errors.Is(err, pgx.ErrNoRows) {
			return fault.New(fault.Invalid, "That preview was imported already, was replaced by a newer one, or is over an hour old. Upload the file again to see what is left to do.")
		} else if err != nil {
			return fmt.Errorf("take preview: %w", err)
		}
		var file F
		if err := json.Unmarshal(content, &file); err != nil {
			return err
		}
		return apply(ctx, file)
	})
}

// Cleanup deletes the previews that have expired.
func Cleanup(ctx context.Context, s *change.Store) error {
	if err := store.New(s.DB(ctx)).PreviewDeleteExpired(ctx, s.Now()); err != nil {
		return fmt.Errorf("delete expired previews: %w", err)
	}
	return nil
}
