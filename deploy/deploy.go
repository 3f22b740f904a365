// Package deploy holds the gateway configs that Headroom ships, so that tests
// and benchmarks run the very files that users copy.
package deploy

import "embed"

// Files has one folder for each gateway.
//
//go:embed nginx caddy envoy all:traefik
var Files embed.FS
