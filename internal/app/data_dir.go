package app

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/adrg/xdg"
)

func (s *Storage) dataDir() string {
	dir := s.DataDir
	switch {
	case dir == "" && s.Demo:
		dir = filepath.Join(xdg.DataHome, "headroom-demo")
	case dir == "":
		dir = filepath.Join(xdg.DataHome, "headroom")
	case strings.HasPrefix(dir, "~/"):
		// No shell expands it in an environment file, or after a flag's equals sign.
		dir = filepath.Join(xdg.Home, dir[1:])
	}
	return dir
}

func (s *Storage) secretKeyPath() string { return filepath.Join(s.dataDir(), secretKeyFile) }

// makeDataDir returns the data folder, and makes it if need be.
func (s *Storage) makeDataDir() (string, error) {
	dir, err := filepath.Abs(s.dataDir())
	if err = errors.Join(err, os.MkdirAll(dir, 0o700)); err != nil {
		return "", wrong("data-dir", "%w: name a folder that you may write to", err)
	}
	return dir, nil
}
