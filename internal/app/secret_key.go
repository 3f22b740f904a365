package app

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/headroom/headroom/internal/app/store"
	"github.com/headroom/headroom/internal/change"
)

const (
	secretKeyFile     = "secret.key"
	shortestSecretKey = 16
)

// checkSecretKey makes the first node's key the installation's, and refuses any
// other. It leaves the key in the settings.
func checkSecretKey(ctx context.Context, db change.DB, settings *Settings) error {
	key, source := settings.SecretKey, "HEADROOM_SECRET_KEY"
	if key == "" {
		dir, err := settings.makeDataDir()
		if err != nil {
			return err
		}
		path := filepath.Join(dir, secretKeyFile)
		source = "the secret key in " + path
		if key, err = readOrMakeSecretKey(path); err != nil {
			return fmt.Errorf("cannot keep %s (%w): set HEADROOM_SECRET_KEY instead", source, err)
		}
	}
	settings.SecretKey = key
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte("headroom secret check"))
	stored, err := store.New(db).InstallAdoptSecret(ctx, mac.Sum(nil))
	if err != nil {
		return fmt.Errorf("check the secret key: %w", err)
	}
	if !hmac.Equal(stored, mac.Sum(nil)) {
		return fmt.Errorf("%s is not the one that this database was set up with: set HEADROOM_SECRET_KEY "+
			"to the first node's, which is in %s in its data folder if it made its own", source, secretKeyFile)
	}
	return nil
}

func readOrMakeSecretKey(path string) (string, error) {
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		if err := writeOnce(path, rand.Text()+rand.Text()+"\n"); err != nil {
			return "", err
		}
	}
	content, err := os.ReadFile(path)
	key := strings.TrimSpace(string(content))
	if err == nil && len(key) < shortestSecretKey {
		err = fmt.Errorf("it has fewer than %d characters", shortestSecretKey)
	}
	return key, err
}

// writeOnce makes a file appear whole, unless another process was first.
func writeOnce(path, content string) error {
	draft, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path))
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(content)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); !errors.Is(err, os.ErrExist) {
		return err
	}
	return nil
}
