package api

import (
	"context"
	"io"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/sheet/table"
)

// routeCSV serves an operation whose reply is the file that write streams.
func routeCSV[I any](s *server, op operation, name string, write func(context.Context, access.Actor, *I, io.Writer) error) {
	routeTable(s, op, table.CSV, name, write)
}

// routeTable is routeCSV for either format.
func routeTable[I any](s *server, op operation, format table.Format, name string, write func(context.Context, access.Actor, *I, io.Writer) error) {
	op.status = http.StatusOK
	responses := register(s, op, func(ctx context.Context, actor access.Actor, in *I) (*huma.StreamResponse, error) {
		return &huma.StreamResponse{Body: func(c huma.Context) {
			file := &fileReply{reply: c, format: format, name: name}
			if err := write(ctx, actor, in, file); err != nil {
				p := s.problemFor(ctx, op.id, err)
				if file.started {
					// A broken connection keeps half a file from passing for a whole one.
					panic(http.ErrAbortHandler)
				}
				p.send(c)
			}
		}}, nil
	})
	mediaType, _, _ := strings.Cut(format.ContentType(), ";")
	schema := &huma.Schema{Type: huma.TypeString}
	if format == table.XLSX {
		schema.Format = "binary"
	}
	responses["200"].Content = map[string]*huma.MediaType{mediaType: {Schema: schema}}
}

// fileReply sends its headers with its first bytes, so that a failure before
// those can still be a problem.
type fileReply struct {
	reply   huma.Context
	format  table.Format
	name    string
	started bool
}

func (r *fileReply) Write(p []byte) (int, error) {
	if !r.started {
		r.started = true
		r.reply.SetHeader("Content-Type", r.format.ContentType())
		r.reply.SetHeader("Content-Disposition", `attachment; filename="`+r.name+`"`)
	}
	return r.reply.BodyWriter().Write(p)
}
