package api

import (
	"context"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/headroom/headroom/internal/access"
)

// routeCSV serves an operation whose reply is the file that write streams.
func routeCSV[I any](s *server, op operation, name string, write func(context.Context, access.Actor, *I, io.Writer) error) {
	op.status = http.StatusOK
	responses := register(s, op, func(ctx context.Context, actor access.Actor, in *I) (*huma.StreamResponse, error) {
		return &huma.StreamResponse{Body: func(c huma.Context) {
			file := &csvReply{reply: c, name: name}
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
	responses["200"].Content = map[string]*huma.MediaType{"text/csv": {Schema: &huma.Schema{Type: huma.TypeString}}}
}

// csvReply sends its headers with its first bytes, so that a failure before
// those can still be a problem.
type csvReply struct {
	reply   huma.Context
	name    string
	started bool
}

func (r *csvReply) Write(p []byte) (int, error) {
	if !r.started {
		r.started = true
		r.reply.SetHeader("Content-Type", "text/csv; charset=utf-8")
		r.reply.SetHeader("Content-Disposition", `attachment; filename="`+r.name+`"`)
	}
	return r.reply.BodyWriter().Write(p)
}
