// Package imports reads files that describe an API into Headroom's records.
// It reads only what it is given: nothing is fetched, and no file is opened.
//
// An import has two steps, so that a preview can come between them: reading
// turns an upload into a File, and importing applies a File.
package imports

import (
	"context"
	"io"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/sheet"
)

// MaxBytes is the size of the largest document.
const MaxBytes = 32 << 20

// Service imports documents. Only admins may.
type Service struct{ endpoints *endpoints.Service }

// New returns a Service.
func New(endpoints *endpoints.Service) *Service { return &Service{endpoints: endpoints} }

// File is what was read from an OpenAPI document, or else from CSV.
type File struct {
	Routes   []endpoints.Route
	BasePath string

	Settings []endpoints.Setting
	Ignored  []string
}

// Result says what an import did. Added, Changed and Kept sum to Operations.
type Result struct {
	Operations int `json:"operations"`
	endpoints.Merged
	// BasePath is that of the document's first server. It may be empty.
	BasePath string   `json:"base_path"`
	Ignored  []string `json:"ignored_columns,omitempty" doc:"The headers of a CSV file that name no column."`
}

// ReadOpenAPI reads the operations of an OpenAPI 3.0 or 3.1 document, in JSON
// or YAML. Importing them adds those that are not endpoints yet.
func (s *Service) ReadOpenAPI(actor access.Actor, upload io.Reader) (File, error) {
	if err := actor.Require(access.Administer); err != nil {
		return File{}, err
	}
	data, err := sheet.ReadAll(upload, MaxBytes)
	if err != nil {
		return File{}, err
	}
	routes, basePath, err := readOpenAPI(data)
	return File{Routes: routes, BasePath: basePath}, err
}

// Import applies all of a file or none. A dry run only says what would change.
func (s *Service) Import(ctx context.Context, actor access.Actor, file File, dryRun bool) (result Result, err error) {
	result = Result{Operations: len(file.Routes) + len(file.Settings), BasePath: file.BasePath, Ignored: file.Ignored}
	if len(file.Routes) > 0 {
		result.Merged, err = s.endpoints.AddMissing(ctx, actor, file.Routes, dryRun)
	} else {
		result.Merged, err = s.endpoints.Merge(ctx, actor, file.Settings, dryRun)
	}
	return result, err
}

func invalid(format string, args ...any) error {
	return fault.On(fault.Invalid, sheet.Field, format, args...)
}
