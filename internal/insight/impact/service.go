// Package impact says whom an edit to a plan would hurt.
package impact

import "github.com/headroom/headroom/internal/change"

// Service answers for the package.
type Service struct{ store *change.Store }

// New returns a Service.
func New(store *change.Store) *Service { return &Service{store: store} }
