package ui

import (
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/status"
)

var statusArea = area{
	whoMay: map[string][]access.Role{"/status": staff, "/status/live": staff},
	fill: func(s *site) {
		require.NoError(s.t, status.NewReporter(s.Store.Pool, s.Enforcer, status.Server, s.Logger).Report(s.t.Context()))
		must(s.Store.Pool.Exec(s.t.Context(), "UPDATE nodes SET name = $1, version = $1", markup))
	},
}
