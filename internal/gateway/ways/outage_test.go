package ways_test

import (
	"net/http"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
)

// The backend, Redis and Headroom fail in turn. Errors are what gateways log most of.
func TestOutagesGetTheRightStatusAndLogNoKey(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var partners []*partner
	for _, w := range allWays {
		partners = append(partners, s.enter(t, w).partner(t, roomy))
	}
	stage := func(name string, check func(*testing.T, *partner, reply)) {
		for _, p := range partners {
			t.Run(name+"/"+p.name, func(t *testing.T) {
				p := *p
				p.t = t
				c := call{target: "/things"}
				if p.is(sendsOn) {
					c.target += "?api_key=" + p.key.Secret
					c.header = http.Header{"Referer": {p.url + c.target}}
				}
				check(t, &p, p.send(c))
			})
		}
	}
	unavailable := func(t *testing.T, _ *partner, r reply) {
		require.Equal(t, http.StatusServiceUnavailable, r.Status, r.Body)
		r.has(client.HeaderReason, "unavailable", client.HeaderRetryAfter, "1")
	}

	stage("all is well", func(_ *testing.T, p *partner, r reply) {
		r.allowed()
		p.billed(1, 1, 0)
	})

	s.backend.Close()
	stage("without the backend", func(t *testing.T, p *partner, r reply) {
		if p.is(relays) || p.name == "proxy" {
			assert.Equal(t, http.StatusBadGateway, r.Status)
		}
		r.has(client.HeaderReason, "", client.HeaderRemaining, "498")
	})

	s.stores.Redis.Kill()
	stage("without Redis", unavailable)

	s.node.Stop(t, syscall.SIGKILL)
	all := partners
	partners = slices.DeleteFunc(slices.Clone(all), func(p *partner) bool { return p.is(inProcess) })
	stage("without Headroom", func(t *testing.T, p *partner, r reply) {
		if p.name == "traefik" {
			assert.Equal(t, http.StatusInternalServerError, r.Status, "Traefik has no setting for this")
			return
		}
		unavailable(t, p, r)
	})

	for _, p := range all {
		logs := p.logs()
		assert.NotContains(t, logs, p.key.Secret, p.name)
		if p.is(relays) && p.name != "envoy-stand-in" {
			assert.Regexp(t, `[ :]502[ ,}]`, logs, "%s still logs calls", p.name)
		}
	}
}
