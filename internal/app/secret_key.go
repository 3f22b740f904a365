package app

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/app/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/wholefile"
)

const (
	secretKeyFile     = "secret.key"
	shortestSecretKey = 16
	findTheKey        = "set HEADROOM_SECRET_KEY to the first node's, which is in " + secretKeyFile +
		" in its data folder if it made its own. If that is lost for good, run `headroom secret-key reset`"
)

// joinSecretKey returns the node's key. The first node's becomes the
// installation's, and any other is refused. Only that first node makes a key:
// the row's lock says which it is.
func joinSecretKey(ctx context.Context, db change.DB, storage Storage, given string) (key string, err error) {
	err = change.Transact(ctx, db, func(tx pgx.Tx) error {
		stored, err := store.New(tx).InstallLockSecret(ctx)
		if err != nil {
			return fmt.Errorf("check the secret key: %w", err)
		}
		if stored == nil {
			key, err = adoptSecretKey(ctx, tx, storage, given)
			return err
		}
		switch key, err = findSecretKey(storage, given); {
		case errors.Is(err, os.ErrNotExist):
			return fmt.Errorf("this database was set up with a secret key, and there is none in %s: %s", storage.secretKeyPath(), findTheKey)
		case err == nil && !hmac.Equal(stored, fingerprint(key)):
			return fmt.Errorf("%s is not the one that this database was set up with: %s", secretKeySource(storage, given), findTheKey)
		}
		return err
	})
	return key, err
}

// adoptSecretKey makes this node's key the installation's, and makes one if it has none.
func adoptSecretKey(ctx context.Context, db change.DB, storage Storage, given string) (string, error) {
	key, err := findSecretKey(storage, given)
	if errors.Is(err, os.ErrNotExist) {
		key, err = makeSecretKey(storage)
	}
	if err != nil {
		return "", err
	}
	if err := store.New(db).InstallSetSecret(ctx, fingerprint(key)); err != nil {
		return "", fmt.Errorf("record the secret key: %w", err)
	}
	return key, nil
}

// findSecretKey returns the given key, or else that of the data folder, or else os.ErrNotExist.
func findSecretKey(storage Storage, given string) (string, error) {
	if given != "" {
		return given, nil
	}
	content, err := os.ReadFile(storage.secretKeyPath())
	if err != nil {
		return "", wrong("data-dir", "cannot read the secret key: %w", err)
	}
	key := strings.TrimSpace(string(content))
	if len(key) < shortestSecretKey {
		return "", fmt.Errorf("%s has fewer than %d characters: put the whole key back, or remove the file", secretKeySource(storage, given), shortestSecretKey)
	}
	return key, nil
}

func makeSecretKey(storage Storage) (string, error) {
	if _, err := storage.makeDataDir(); err != nil {
		return "", err
	}
	err := wholefile.Create(storage.secretKeyPath(), func(w io.Writer) error {
		_, err := fmt.Fprintln(w, rand.Text()+rand.Text())
		return err
	})
	// The node of another database may share the folder, and have been first.
	if err != nil && !errors.Is(err, os.ErrExist) {
		return "", fmt.Errorf("cannot keep a secret key (%w): set HEADROOM_SECRET_KEY instead", err)
	}
	return findSecretKey(storage, "")
}

func secretKeySource(storage Storage, given string) string {
	if given != "" {
		return "HEADROOM_SECRET_KEY"
	}
	return "the secret key in " + storage.secretKeyPath()
}

// fingerprint is all that the database knows of a key.
func fingerprint(key string) []byte {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte("headroom secret check"))
	return mac.Sum(nil)
}
