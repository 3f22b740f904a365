package gateway

import (
	"net/http"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/enforce"
)

// Unready returns why calls should go to another node, or nil if this one is ready.
func Unready(enforcer *enforce.Enforcer, stopping bool) *client.Error {
	switch {
	case stopping:
		return &client.Error{Status: http.StatusServiceUnavailable, Detail: "This node is stopping."}
	case !enforcer.Health().Deciding:
		return &client.Error{Status: http.StatusServiceUnavailable, Detail: "This node cannot decide: Redis is down, and HEADROOM_ON_REDIS_FAILURE is closed."}
	default:
		return nil
	}
}
