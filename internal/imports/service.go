// Package imports reads files that describe an API into Headroom's records.
// It reads only what it is given: nothing is fetched, and no file is opened.
package imports

import (
	"context"
	"io"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/fault"
)

// MaxBytes is the size of the largest document.
const MaxBytes = 32 << 20

// Service imports documents.
type Service struct{ endpoints *endpoints.Service }

// New returns a Service.
func New(endpoints *endpoints.Service) *Service { return &Service{endpoints: endpoints} }

// Result says what an import did. Added and Kept sum to Operations.
type Result struct {
	Operations int `json:"operations"`
	endpoints.Merged
	// BasePath is that of the document's first server. It may be empty.
	BasePath string `json:"base_path"`
}

// OpenAPI adds the operations of an OpenAPI 3.0 or 3.1 document, in JSON or
// YAML, that are not endpoints yet: all of them or none. Only admins may.
func (s *Service) OpenAPI(ctx context.Context, actor access.Actor, file io.Reader) (Result, error) {
	if err := actor.Require(access.Administer); err != nil {
		return Result{}, err
	}
	data, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return Result{}, invalid("did not arrive whole; send it again")
	}
	if len(data) > MaxBytes {
		return Result{}, fault.On(fault.TooLarge, field, "must be at most %d MB", MaxBytes>>20)
	}
	routes, basePath, err := readOpenAPI(data)
	if err != nil {
		return Result{}, err
	}
	merged, err := s.endpoints.AddMissing(ctx, actor, routes)
	if err != nil {
		return Result{}, err
	}
	return Result{Operations: len(routes), Merged: merged, BasePath: basePath}, nil
}

// field is what errors call the file.
const field = "document"

func invalid(format string, args ...any) error {
	return fault.On(fault.Invalid, field, format, args...)
}
