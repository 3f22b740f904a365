// Package insight reads across features to say who needs attention and what lies ahead.
package insight

import "github.com/headroom/headroom/internal/change"

// Service answers for the package.
type Service struct{ store *change.Store }

// New returns a Service.
func New(store *change.Store) *Service { return &Service{store: store} }
