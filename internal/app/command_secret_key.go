package app

import (
	"context"
	"crypto/hmac"
	"errors"
	"fmt"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/app/store"
	"github.com/headroom/headroom/internal/change"
)

// ResetSecretKey makes the given key, or else that of the data folder or a new
// one there, the installation's. It erases nothing, so a reset to the old key
// undoes it. It returns what the operator has to do next.
func ResetSecretKey(ctx context.Context, storage Storage, secret Secret) (advice string, err error) {
	if err := secret.normalize(); err != nil {
		return "", err
	}
	var webhooks int64
	err = withStore(ctx, storage, refuse, func(s *change.Store) error {
		return s.Do(ctx, access.System(), func(ctx context.Context, tx *change.Tx) (err error) {
			if err := replaceSecretKey(ctx, tx, storage, secret.SecretKey); err != nil {
				return err
			}
			if webhooks, err = store.New(tx).WebhookCount(ctx); err != nil {
				return fmt.Errorf("count webhooks: %w", err)
			}
			return change.Audit(ctx, tx, change.Entry[struct{}]{Action: "secret_key.replace"})
		})
	})
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("The installation now uses %s. Keep a copy, and restart every node with it.\n"+
		"Mail that was queued under another key is lost, and webhooks that were added under one (up to %d) must be removed and added again.",
		secretKeySource(storage, secret.SecretKey), webhooks), nil
}

func replaceSecretKey(ctx context.Context, tx *change.Tx, storage Storage, given string) error {
	stored, err := store.New(tx).InstallLockSecret(ctx)
	if err != nil {
		return fmt.Errorf("check the secret key: %w", err)
	}
	if stored == nil {
		return errors.New("this database has no secret key yet, so nothing was changed: the first node to start sets one")
	}
	key, err := adoptSecretKey(ctx, tx, storage, given)
	if err == nil && hmac.Equal(stored, fingerprint(key)) {
		return fmt.Errorf("%s is this database's already, so nothing was changed", secretKeySource(storage, given))
	}
	return err
}
