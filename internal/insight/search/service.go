// Package search finds an account, a person or a key.
package search

import "github.com/headroom/headroom/internal/change"

// Service answers for the package.
type Service struct{ store *change.Store }

// New returns a Service.
func New(store *change.Store) *Service { return &Service{store: store} }
