package api

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/headroom/headroom/internal/access"
)

const (
	defaultMaxBytes = 64 << 10
	// catalogMaxBytes is for bodies that may list every endpoint.
	catalogMaxBytes = 8 << 20
)

// operation describes one method and path.
type operation struct {
	// id is noun.verb. The noun groups operations in the OpenAPI document.
	id      string
	method  string
	path    string
	summary string
	// needs lets a role be refused before its body is read. The feature package
	// checks again, and may ask for more.
	needs access.Permission
	// status is that of success; the default is 200.
	status int
	// maxBytes bounds the body; the default is defaultMaxBytes.
	maxBytes int64
	// raw hands the body over as it came, instead of reading it as JSON.
	raw bool
}

type reply[B any] struct {
	Status int
	Body   B
}

// route serves an operation whose reply is the JSON of what handle returns.
func route[I, B any](s *server, op operation, handle func(context.Context, access.Actor, *I) (B, error)) {
	op.status = cmp.Or(op.status, http.StatusOK)
	register(s, op, func(ctx context.Context, actor access.Actor, in *I) (*reply[B], error) {
		body, err := handle(ctx, actor, in)
		return &reply[B]{Status: op.status, Body: body}, err
	})
}

// routeUpsert is like route, and answers 201 if handle created something and 200 if not.
func routeUpsert[I, B any](s *server, op operation, handle func(context.Context, access.Actor, *I) (body B, created bool, err error)) {
	op.status = http.StatusOK
	responses := register(s, op, func(ctx context.Context, actor access.Actor, in *I) (*reply[B], error) {
		body, created, err := handle(ctx, actor, in)
		if created {
			return &reply[B]{Status: http.StatusCreated, Body: body}, err
		}
		return &reply[B]{Status: http.StatusOK, Body: body}, err
	})
	responses[strconv.Itoa(http.StatusCreated)] = &huma.Response{
		Description: http.StatusText(http.StatusCreated), Content: responses[strconv.Itoa(http.StatusOK)].Content,
	}
}

// register serves an operation with any of huma's output types, and returns its
// responses in the OpenAPI document.
func register[I, O any](s *server, op operation, handle func(context.Context, access.Actor, *I) (*O, error)) map[string]*huma.Response {
	op.maxBytes = cmp.Or(op.maxBytes, defaultMaxBytes)
	noun, _, _ := strings.Cut(op.id, ".")
	described := huma.Operation{
		OperationID: op.id, Method: op.method, Path: op.path, DefaultStatus: op.status,
		Tags: []string{noun}, Summary: op.summary, Description: "Roles: " + rolesWith(op.needs) + ".",
		Responses: map[string]*huma.Response{"default": {Description: "Error", Content: map[string]*huma.MediaType{
			problemType: {Schema: s.huma.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[problem](), true, "")},
		}}},
		// By the time huma reads the body, serve has it in memory.
		MaxBodyBytes: -1, BodyReadTimeout: -1,
		Middlewares: huma.Middlewares{func(ctx huma.Context, next func(huma.Context)) {
			if err := s.serve(op, ctx, next); err != nil {
				s.problemFor(ctx.Context(), op.id, err).send(ctx)
			}
		}},
	}
	if op.method == http.MethodPost {
		described.Parameters = []*huma.Param{idempotencyParam()}
	}
	huma.Register(s.huma, described, func(ctx context.Context, in *I) (*O, error) {
		out, err := handle(ctx, actorOf(ctx), in)
		if err != nil {
			return nil, s.problemFor(ctx, op.id, err)
		}
		return out, nil
	})
	return described.Responses
}

func rolesWith(p access.Permission) string {
	var names []string
	for _, role := range access.RolesWith(p) {
		names = append(names, string(role))
	}
	return strings.Join(names, ", ")
}

// responseOf describes a reply of an operation whose body depends on its status.
func responseOf[B any](s *server, description string) *huma.Response {
	schema := s.huma.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[B](), true, "")
	return &huma.Response{Description: description, Content: map[string]*huma.MediaType{jsonType: {Schema: schema}}}
}
