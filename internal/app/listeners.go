package app

import (
	"cmp"
	"context"
	"errors"
	"net"
	"strings"
	"syscall"
)

// server is what answers on a listener.
type server interface {
	Serve(net.Listener) error
	Shutdown(context.Context) error
}

// ports holds a node's listeners. Without a proxy, that one is nil.
type ports struct{ pages, check, proxy net.Listener }

func (a *App) takePorts(ctx context.Context) (p ports, err error) {
	if p.pages, err = a.listen(ctx, "listen", a.config.Listen); err != nil {
		return p, err
	}
	if p.check, err = a.listen(ctx, "check-listen", a.config.CheckListen); err != nil {
		return p, err
	}
	a.URL, a.CheckURL = urlOf(p.pages), urlOf(p.check)
	if a.config.ProxyListen != "" {
		if p.proxy, err = a.listen(ctx, "proxy-listen", a.config.ProxyListen); err != nil {
			return p, err
		}
		a.ProxyURL = urlOf(p.proxy)
	}
	return p, nil
}

// listen takes the address of a setting, or says what to do about it.
func (a *App) listen(ctx context.Context, flag, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return nil, wrong(flag, "%s is already in use: stop what listens there, or choose another port", address)
	case err != nil:
		return nil, wrong(flag, "%w: choose an address of this machine, and a port that you may use", err)
	}
	a.onClose(func() { _ = listener.Close() })
	return listener, nil
}

// localURL returns how this machine reaches a listening address.
func localURL(address string) string {
	if host, port, err := net.SplitHostPort(address); err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		return "http://127.0.0.1:" + port
	}
	return "http://" + address
}

func urlOf(listener net.Listener) string { return localURL(listener.Addr().String()) }

// URL returns where browsers reach the pages, unchecked.
func (p Pages) URL() string {
	return cmp.Or(strings.TrimSpace(p.PublicURL), localURL(strings.TrimSpace(p.Listen)))
}
