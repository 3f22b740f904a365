//go:build linux

package main

import (
	"context"
	"errors"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/headroom/headroom/internal/gateway/ways"
)

func wayRows() []*row {
	const nodeModules = root + "/examples/node/node_modules"
	hasNode := func() string {
		if _, err := os.Stat(nodeModules); err != nil {
			return "It needs `npm ci` in examples/node."
		}
		return needs("node")()
	}
	return []*row{
		{name: "ways/nginx", title: "nginx with `/v1/auth/nginx`", missing: needs("nginx"), start: startGateway(ways.Nginx)},
		{name: "ways/nginx-alone", title: "nginx without Headroom", missing: needs("nginx"), start: startNginxAlone},
		{name: "ways/caddy", title: "Caddy", missing: needs("caddy"), start: startGateway(ways.Caddy)},
		{name: "ways/traefik", title: "Traefik", missing: needs("traefik"), start: startGateway(ways.Traefik)},
		{name: "ways/envoy", title: "`/v1/auth/envoy`, called directly", start: startListener(partnerCall("/v1/auth/envoy"))},
		{name: "ways/proxy", title: "The built-in proxy", start: startProxy},
		{name: "ways/proxy-alone", title: "`httputil.ReverseProxy` without Headroom", start: startProxyAlone},
		{name: "ways/go", title: "The Go client's middleware", start: startGoExample},
		{name: "ways/node", title: "The Node example", missing: hasNode, start: startScript("node", "examples/node/server.js")},
		{name: "ways/python", title: "The Python example", missing: needs("python3"), start: startScript("python3", "examples/python/server.py")},
	}
}

func needs(program string) func() string {
	return func() string {
		if _, err := exec.LookPath(program); err != nil {
			return "`" + program + "` is not on PATH."
		}
		return ""
	}
}

func (t *turn) launchAPI(ctx context.Context) (netip.AddrPort, error) {
	return t.launchPeer(ctx, plainAPI, netip.AddrPort{}, frontPart)
}

// driveFront calls, as a partner, the program that start runs in a new folder.
func (t *turn) driveFront(ctx context.Context, start func(ctx context.Context, dir string) (*ways.Process, error)) error {
	dir, err := os.MkdirTemp(t.dir, "front")
	if err != nil {
		return err
	}
	t.onStop(func() error { return os.RemoveAll(dir) })
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	front, err := start(ctx, dir)
	if err != nil {
		return err
	}
	t.onStop(func() error {
		front.Stop()
		return nil
	})
	address, err := netip.ParseAddrPort(strings.TrimPrefix(front.URL, "http://"))
	t.driveHTTP(address, partnerCall(""))
	return err
}

func startGateway(gateway ways.Gateway) starter {
	return func(ctx context.Context, t *turn) error {
		n, nodeErr := t.serveHeadroom(ctx)
		api, err := t.launchAPI(ctx)
		if err = errors.Join(nodeErr, err); err != nil {
			return err
		}
		return t.driveFront(ctx, func(ctx context.Context, dir string) (*ways.Process, error) {
			return gateway.Start(ctx, ways.Config{Dir: dir, Check: n.check.String(), Backend: api.String()})
		})
	}
}

// startNginxAlone runs the shipped config with its check turned off. Nothing
// listens where Headroom would, so a check that is still made fails the row.
func startNginxAlone(ctx context.Context, t *turn) error {
	api, apiErr := t.launchAPI(ctx)
	nobody, err := freeAddress(ctx)
	if err = errors.Join(apiErr, err); err != nil {
		return err
	}
	return t.driveFront(ctx, func(ctx context.Context, dir string) (*ways.Process, error) {
		return ways.Nginx.Start(ctx, ways.Config{Dir: dir, Check: nobody.String(), Backend: api.String(), Edit: func(_, text string) string {
			return strings.Replace(text, "auth_request /.headroom;", "auth_request off;", 1)
		}})
	})
}

func startProxy(ctx context.Context, t *turn) error {
	api, apiErr := t.launchAPI(ctx)
	proxy, err := freeAddress(ctx)
	if err = errors.Join(apiErr, err); err != nil {
		return err
	}
	t.driveHTTP(proxy, partnerCall(""))
	_, err = t.serveHeadroom(ctx, "--proxy-listen", proxy.String(), "--proxy-upstream", "http://"+api.String())
	return err
}

func startProxyAlone(ctx context.Context, t *turn) error {
	api, err := t.launchAPI(ctx)
	if err != nil {
		return err
	}
	proxy, err := t.launchPeer(ctx, plainProxy, api, nodePart)
	t.driveHTTP(proxy, partnerCall(""))
	return err
}

func startGoExample(ctx context.Context, t *turn) error {
	binary, err := t.build(ctx, root, "./examples/go-nethttp")
	if err != nil {
		return err
	}
	return t.driveExample(ctx, binary)
}

func startScript(interpreter, script string) starter {
	return func(ctx context.Context, t *turn) error {
		path, err := filepath.Abs(filepath.Join(root, script))
		if err != nil {
			return err
		}
		return t.driveExample(ctx, interpreter, path)
	}
}

func (t *turn) driveExample(ctx context.Context, args ...string) error {
	n, err := t.serveHeadroom(ctx)
	if err != nil {
		return err
	}
	return t.driveFront(ctx, func(ctx context.Context, dir string) (*ways.Process, error) {
		return ways.Start(ctx, dir, func(port string) (ways.Command, error) {
			return ways.Command{Args: args, Env: []string{
				"HEADROOM_URL=http://" + n.check.String(), "HEADROOM_TOKEN=" + n.token, "LISTEN=127.0.0.1:" + port,
			}}, nil
		})
	})
}
