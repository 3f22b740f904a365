package localdb

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

const (
	locale      = "en_US.UTF-8"
	installHint = "brew install postgresql@17 redis"
)

func shortAlias(dir *os.File) (path string, remove func(), err error) {
	parent, err := os.MkdirTemp("", "headroom")
	if err != nil {
		return "", nil, err
	}
	path = filepath.Join(parent, "s")
	return path, func() { _ = os.RemoveAll(parent) }, os.Symlink(dir.Name(), path)
}

func leaveRoot(*folder) (*syscall.Credential, string, error) {
	return nil, "", errors.New("on macOS the private Postgres cannot run as root: run Headroom as an ordinary user")
}
