// Package local offers the enforcer as a client.Checker whose errors are those
// that a remote one would give. It is apart from package gateway so that
// package embedded links no HTTP server.
package local

import (
	"context"
	"errors"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/fault"
)

// Checker decides calls in process.
type Checker struct{ Enforcer *enforce.Enforcer }

// Check implements client.Checker.
func (c Checker) Check(ctx context.Context, req client.Request) (client.Decision, error) {
	decision, err := c.Enforcer.Check(ctx, req)
	return decision, public(err)
}

// Settle implements client.Checker.
func (c Checker) Settle(ctx context.Context, holdID string, cost int64) error {
	return public(c.Enforcer.Settle(ctx, holdID, cost))
}

func public(err error) error {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return Problem(known)
	}
	return err
}

// Problem returns a fault in its public form.
func Problem(f *fault.Error) *client.Error {
	problem := &client.Error{Status: int(f.Code), Detail: f.Message}
	for _, field := range f.Fields {
		problem.Fields = append(problem.Fields, client.FieldError{Field: field.Name, Message: field.Message})
	}
	return problem
}
