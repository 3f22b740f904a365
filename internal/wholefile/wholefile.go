// Package wholefile writes files that appear whole or not at all, and that only
// their owner can read.
package wholefile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Replace takes the place of any file at path, unless write fails.
func Replace(path string, write func(io.Writer) error) error { return publish(path, write, os.Rename) }

// Create fails with os.ErrExist if another process was first. It needs a file
// system with hard links.
func Create(path string, write func(io.Writer) error) error { return publish(path, write, os.Link) }

func publish(path string, write func(io.Writer) error, place func(draft, path string) error) error {
	draft, err := os.CreateTemp(filepath.Dir(path), ".headroom-draft-*")
	if err != nil {
		// The draft's name would mean nothing to the reader.
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(write(draft), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return place(draft.Name(), path)
}
