package app

import (
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/api"
	"github.com/headroom/headroom/internal/audit"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/gateway"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/imports"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/ui"
	"github.com/headroom/headroom/internal/usage/series"
)

// services holds the features that the pages and the API are two faces on.
type services struct {
	store     *change.Store
	auth      *auth.Service
	audit     *audit.Service
	endpoints *endpoints.Service
	imports   *imports.Service
	plans     *plans.Service
	accounts  *accounts.Service
	keys      *keys.Service
	grants    *grants.Service
	series    *series.Service
	billing   *billing.Service
}

func newServices(store *change.Store) *services {
	s := &services{
		store: store, auth: auth.New(store), audit: audit.New(store), endpoints: endpoints.New(store), plans: plans.New(store),
		accounts: accounts.New(store), keys: keys.New(store), grants: grants.New(store), series: series.New(store),
	}
	s.imports, s.billing = imports.New(s.endpoints), billing.New(store, s.series)
	return s
}

func (a *App) buildServers(p ports, s *services) error {
	handler, err := a.pagesHandler(s)
	if err != nil {
		return err
	}
	a.servers[p.pages] = &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		// Enough for the largest import and the longest export on a slow line.
		ReadTimeout:    2 * time.Minute,
		WriteTimeout:   10 * time.Minute,
		IdleTimeout:    2 * time.Minute,
		MaxHeaderBytes: 64 << 10,
		ErrorLog:       slog.NewLogLogger(a.logger.Handler(), slog.LevelWarn),
	}

	keySources, err := client.ParseKeySources(a.config.KeySources)
	if err != nil {
		return err
	}
	metrics := prometheus.NewRegistry()
	metrics.MustRegister(a.Enforcer.Collector(), collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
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
func (a *App) pagesHandler(s *services) (http.Handler, error) {
	management, err := api.New(api.Config{
		Store: s.store, Logger: a.logger, Recorder: a.Enforcer, Auth: s.auth, Audit: s.audit, Endpoints: s.endpoints, Imports: s.imports,
		Plans: s.plans, Accounts: s.accounts, Keys: s.keys, Grants: s.grants, Series: s.series, Billing: s.billing,
	})
	if err != nil {
		return nil, err
	}
	pages := ui.New(ui.Config{
		Store: s.store, Logger: a.logger, Demo: a.config.Demo, Auth: s.auth, Endpoints: s.endpoints, Imports: s.imports,
		Plans: s.plans, Accounts: s.accounts, Keys: s.keys, Grants: s.grants, Series: s.series, Billing: s.billing,
	})
	secure := strings.HasPrefix(a.config.PublicURL, "https:")
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if secure {
			// Whether or not what ends TLS in front of the node says so.
			r.Header.Set("X-Forwarded-Proto", "https")
		}
		switch path := r.URL.Path; {
		case path == "/healthz" || path == "/readyz":
			// A node serves only once it has its policy, and can decide from then on.
			_, _ = io.WriteString(w, "ok\n")
		case strings.HasPrefix(path+"/", api.Prefix+"/"):
			management.ServeHTTP(w, r)
		default:
			pages.ServeHTTP(w, r)
		}
	}), nil
}
