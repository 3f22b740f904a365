// Package ways starts the programs that put Headroom in front of an API: the
// gateways, from the configs that we ship, and the examples. Its tests send one
// suite through every way in.
package ways

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/headroom/headroom/deploy"
)

// Gateway is a program with a folder in deploy.
type Gateway string

// The gateways that can be started. Each must be on PATH.
const (
	Nginx   Gateway = "nginx"
	Caddy   Gateway = "caddy"
	Traefik Gateway = "traefik"
)

// Config says where a gateway works and whom it calls.
type Config struct {
	// Dir is an empty folder, for the gateway's files and its log.
	Dir string
	// Check and Backend are the HOST:PORT of Headroom's enforcement listener and of the API.
	Check, Backend string
	// Edit, if set, changes each shipped file before its addresses are replaced.
	Edit func(name, text string) string
}

// Start runs the gateway from its shipped config, on a free port of 127.0.0.1,
// and returns once it serves. The context bounds only that.
func (g Gateway) Start(ctx context.Context, cfg Config) (*Process, error) {
	return Start(ctx, cfg.Dir, func(port string) (Command, error) {
		if err := g.write(cfg, port); err != nil {
			return Command{}, fmt.Errorf("write the config of %s: %w", g, err)
		}
		return Command{
			Args: map[Gateway][]string{
				Nginx:   {"nginx", "-p", cfg.Dir, "-c", "nginx.conf"},
				Caddy:   {"caddy", "run", "--config", "Caddyfile"},
				Traefik: {"traefik", "--configFile=traefik.yml"},
			}[g],
			// Caddy saves its state there.
			Env: []string{"XDG_CONFIG_HOME=" + cfg.Dir, "XDG_DATA_HOME=" + cfg.Dir},
		}, nil
	})
}

func (g Gateway) write(cfg Config, port string) error {
	addresses := strings.NewReplacer(":8000", ":"+port, "127.0.0.1:8081", cfg.Check, "127.0.0.1:3000", cfg.Backend)
	return fs.WalkDir(deploy.Files, string(g), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		target := filepath.Join(cfg.Dir, strings.TrimPrefix(path, string(g)))
		if entry.IsDir() {
			return os.MkdirAll(target, 0o700)
		}
		shipped, err := deploy.Files.ReadFile(path)
		if err != nil {
			return err
		}
		text := string(shipped)
		if cfg.Edit != nil {
			text = cfg.Edit(entry.Name(), text)
		}
		return os.WriteFile(target, []byte(addresses.Replace(text)), 0o600)
	})
}
