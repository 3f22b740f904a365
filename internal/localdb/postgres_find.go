package localdb

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
)

var majorVersion = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// findPostgres returns the folder of the server's programs: those of the given
// major version, which alone can read its data, or with none the newest.
func findPostgres(ctx context.Context, major string) (string, error) {
	var candidates []string
	// Debian and Homebrew keep these programs off PATH.
	for _, pattern := range []string{
		"/usr/lib/postgresql/??/bin/postgres",
		"/opt/homebrew/opt/postgresql@??/bin/postgres",
		"/usr/local/opt/postgresql@??/bin/postgres",
		"/home/linuxbrew/.linuxbrew/opt/postgresql@??/bin/postgres",
	} {
		found, _ := filepath.Glob(pattern) // Fails only on a malformed pattern.
		slices.Reverse(found)
		candidates = append(candidates, found...)
	}
	candidates = append(candidates, "postgres")

	for _, candidate := range candidates {
		cmd := exec.CommandContext(ctx, candidate, "--version")
		output, err := cmd.Output()
		if match := majorVersion.FindSubmatch(output); err == nil && match != nil && (major == "" || major == string(match[1])) {
			path, err := filepath.EvalSymlinks(cmd.Path)
			return filepath.Dir(path), err
		}
	}
	if major != "" {
		return "", fmt.Errorf("the data folder was made by Postgres %s, which is not installed: install that version", major)
	}
	return "", notInstalled("Postgres", "HEADROOM_DATABASE_URL")
}

func notInstalled(name, setting string) error {
	return fmt.Errorf("%s is not installed: run `%s`, or set %s to a server of your own", name, installHint, setting)
}
