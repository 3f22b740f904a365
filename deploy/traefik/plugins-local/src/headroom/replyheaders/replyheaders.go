// Package replyheaders is a Traefik plugin that moves headers from a request to
// its reply, and lets no upgrade but WebSocket through. Traefik interprets
// this file, so it keeps to plain, older Go.
package replyheaders

import (
	"context"
	"net/http"
	"strings"
)

// Config names the headers to move.
type Config struct {
	Names []string `json:"names"`
}

// CreateConfig returns the value that Traefik fills in.
func CreateConfig() *Config { return &Config{} }

// New returns the middleware.
func New(_ context.Context, next http.Handler, config *Config, _ string) (http.Handler, error) {
	names := make([]string, len(config.Names))
	for i, name := range config.Names {
		names[i] = http.CanonicalHeaderKey(name)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := w.Header()
		for _, name := range names {
			if values := r.Header[name]; len(values) > 0 {
				reply[name] = values
				delete(r.Header, name)
			}
		}
		// Any other upgrade would be a tunnel for calls that nobody counts.
		if !strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
			r.Header.Del("Upgrade")
		}
		next.ServeHTTP(w, r)
	}), nil
}
