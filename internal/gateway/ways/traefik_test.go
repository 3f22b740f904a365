//go:build traefik

package ways_test

import "github.com/headroom/headroom/internal/gateway/ways"

func init() {
	allWays = append(allWays, way{name: "traefik", start: gateway(ways.Traefik), traits: relays | sendsOn | tunnels})
}
