package app

import (
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/api"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/gateway"
	"github.com/headroom/headroom/internal/services"
	"github.com/headroom/headroom/internal/status"
	"github.com/headroom/headroom/internal/ui"
)

const mostPageConnections = 2000

func (a *App) buildServers(p ports, s *services.Set) error {
	var stopping atomic.Bool
	handler, err := a.pagesHandler(s, &stopping)
	if err != nil {
		return err
	}
	pages := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		// Enough for the largest import and the longest export on a slow line.
		ReadTimeout:  2 * time.Minute,
		WriteTimeout: 10 * time.Minute,
		IdleTimeout:  2 * time.Minute,
		// net/http reads 4 KB more than this, which makes 64 KB.
		MaxHeaderBytes: 60 << 10,
		ErrorLog:       slog.NewLogLogger(a.logger.Handler(), slog.LevelWarn),
	}
	pages.RegisterOnShutdown(func() { stopping.Store(true) })
	a.servers[gateway.Bound(p.pages, pages, mostPageConnections)] = pages

	keySources, err := client.ParseKeySources(a.config.KeySources)
	if err != nil {
		return err
	}
	reporter := status.NewReporter(s.Store.Pool, a.Enforcer, status.Server, a.logger)
	a.jobs = append(a.jobs, reporter.Run)
	metrics := prometheus.NewRegistry()
	metrics.MustRegister(reporter.Collector(), status.WorkCollector(s.Store),
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	a.servers[p.check] = gateway.NewListener(gateway.ListenerConfig{
		Enforcer: a.Enforcer, KeySources: keySources, Logger: a.logger, Metrics: promhttp.HandlerFor(metrics, promhttp.HandlerOpts{}),
	})

	if p.proxy != nil {
		proxy, err := gateway.NewProxy(gateway.ProxyConfig{
			Enforcer: a.Enforcer, Upstream: a.config.ProxyUpstream, KeySources: keySources, Logger: a.logger,
		})
		if err != nil {
			return wrong("proxy-upstream", "%w", err)
		}
		a.servers[p.proxy] = proxy
	}
	return nil
}

// pagesHandler routes by hand, since http.ServeMux would redirect paths that
// the API and the pages have their own answers for.
func (a *App) pagesHandler(s *services.Set, stopping *atomic.Bool) (http.Handler, error) {
	management, err := api.New(api.Config{Set: s, Logger: a.logger})
	if err != nil {
		return nil, err
	}
	config := ui.Config{
		Set: s, Logger: a.logger, Demo: a.config.Demo, PublicURL: a.config.PublicURL, CheckURL: a.CheckURL, KeySources: a.config.KeySources,
	}
	if config.TrustedProxies, err = a.config.trustedProxies(); err != nil {
		return nil, err
	}
	if a.config.OIDCIssuer != "" {
		config.SSO = auth.NewSSO(s.Auth, auth.SSOConfig{
			Issuer: a.config.OIDCIssuer, ClientID: a.config.OIDCClientID, ClientSecret: a.config.OIDCClientSecret,
			PublicURL: a.config.PublicURL, Logger: a.logger,
		})
	}
	pages := ui.New(config)
	secure := strings.HasPrefix(a.config.PublicURL, "https:")
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if secure {
			// Whether or not what ends TLS in front of the node says so.
			r.Header.Set("X-Forwarded-Proto", "https")
		}
		switch path := r.URL.Path; {
		case path == "/healthz" || path == "/readyz":
			if problem := gateway.Unready(a.Enforcer, stopping.Load()); problem != nil && path == "/readyz" {
				problem.ServeHTTP(w, r)
				return
			}
			_, _ = io.WriteString(w, "ok\n")
		case strings.HasPrefix(path+"/", api.Prefix+"/"):
			management.ServeHTTP(w, r)
		default:
			pages.ServeHTTP(w, r)
		}
	}), nil
}
