package localdb

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	// longestSocketFolder leaves room for a socket's name within the 104 bytes
	// that macOS allows its path; Linux allows 108.
	longestSocketFolder = 85
	pollInterval        = 10 * time.Millisecond
)

// folder is a server's open folder.
type folder struct {
	*os.File
	// socketPath leads to the folder and fits a socket address and a URL.
	socketPath  string
	removeAlias func()
}

func openFolder(path string) (*folder, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, err
	}
	// The folder's mode is all that guards the socket.
	if err := os.Chmod(path, 0o700); err != nil { //nolint:gosec // A folder needs the search bit.
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &folder{File: file, socketPath: path, removeAlias: func() {}}
	// Postgres URLs use commas to separate hosts.
	if len(path) > longestSocketFolder || strings.Contains(path, ",") {
		if f.socketPath, f.removeAlias, err = shortAlias(file); err != nil {
			return nil, errors.Join(err, file.Close())
		}
	}
	return f, nil
}

func (f *folder) path(name string) string { return filepath.Join(f.Name(), name) }

func (f *folder) release() {
	f.removeAlias()
	_ = f.Close()
}

// lock waits until no process of an earlier server uses the folder.
func (f *folder) lock(ctx context.Context) error {
	if err := poll(ctx, func() (bool, error) { return tryLock(f.File) }); err != nil {
		return fmt.Errorf("wait for the earlier server in %s to stop: %w", f.Name(), err)
	}
	return nil
}

// tryLock takes a lock that lasts until every process has closed the file.
func tryLock(file *os.File) (bool, error) { return tryFlock(file, syscall.LOCK_EX) }

func tryFlock(file *os.File, mode int) (bool, error) {
	err := syscall.Flock(int(file.Fd()), mode|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return false, nil
	}
	return err == nil, err
}

// poll calls done until it reports true or fails, or ctx ends.
func poll(ctx context.Context, done func() (bool, error)) error {
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}
