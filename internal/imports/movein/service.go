// Package movein imports accounts, with their keys and usage so far, from CSV.
package movein

import (
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/enforce"
)

// Service answers for the package.
type Service struct {
	store    *change.Store
	enforcer *enforce.Enforcer
}

// New returns a Service.
func New(store *change.Store, enforcer *enforce.Enforcer) *Service {
	return &Service{store: store, enforcer: enforcer}
}
