package localdb

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
)

// PostgresTool returns the path of a client program such as pg_dump: that of the
// given major version if it is installed, since another may not work with the
// server, and else the one on PATH.
func PostgresTool(ctx context.Context, name, major string) (string, error) {
	candidate := name
	if bin, err := findPostgres(ctx, major); err == nil {
		candidate = filepath.Join(bin, name)
	}
	path, err := exec.LookPath(candidate)
	if err != nil {
		return "", fmt.Errorf("%s is not installed: install the client programs of Postgres %s", name, major)
	}
	return path, nil
}
