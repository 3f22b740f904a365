package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/postgres"
)

const (
	problemType = "application/problem+json"
	// maxErrors is how many fields one problem lists.
	maxErrors = 100
)

// problem is the body of every error, after RFC 9457.
type problem struct {
	Title  string        `json:"title"`
	Status int           `json:"status"`
	Detail string        `json:"detail"`
	Errors []fault.Field `json:"errors,omitempty" doc:"What is wrong with each field, the first 100 at most."`
}

func newProblem(err error) *problem {
	known := fault.From(err)
	status := int(known.Code)
	return &problem{
		Title: http.StatusText(status), Status: status, Detail: known.Message,
		Errors: known.Fields[:min(len(known.Fields), maxErrors)],
	}
}

// Error, GetStatus and ContentType make a problem an error that huma sends as it is.
func (p *problem) Error() string             { return p.Detail }
func (p *problem) GetStatus() int            { return p.Status }
func (p *problem) ContentType(string) string { return problemType }

func (p *problem) send(c huma.Context) {
	if p.Status == http.StatusUnauthorized {
		c.SetHeader("WWW-Authenticate", `Bearer realm="headroom"`)
	}
	c.SetHeader("Content-Type", problemType)
	c.SetStatus(p.Status)
	// A client that has gone away cannot be told anything.
	_ = json.NewEncoder(c.BodyWriter()).Encode(p)
}

// problemFor returns what may be shown of err, and logs what may not.
func (s *server) problemFor(ctx context.Context, operation string, err error) *problem {
	switch outage := postgres.Outage(err); {
	case !fault.Is(err, fault.Internal):
	case errors.Is(ctx.Err(), context.Canceled):
		err = fault.New(fault.Unavailable, "The request was cancelled.")
	case outage != nil:
		s.Logger.WarnContext(ctx, "management API cannot reach Postgres", "operation", operation, "error", err)
		err = outage
	default:
		s.Logger.ErrorContext(ctx, "management API request failed", "operation", operation, "error", err)
	}
	return newProblem(err)
}

// routingFailed answers requests that reached no operation, or that panicked.
func (s *server) routingFailed(err error, c echo.Context) {
	switch {
	case errors.Is(err, echo.ErrNotFound):
		err = fault.New(fault.NotFound, "There is no such path. %s/openapi.json lists them all.", Prefix)
	case errors.Is(err, echo.ErrMethodNotAllowed):
		err = fault.New(http.StatusMethodNotAllowed, "This path takes only %s.", c.Response().Header().Get("Allow"))
	}
	p := s.problemFor(c.Request().Context(), c.Path(), err)
	if !c.Response().Committed {
		c.Response().Header().Set("Content-Type", problemType)
		// A client that has gone away cannot be told anything.
		_ = c.JSON(p.Status, p)
	}
}
