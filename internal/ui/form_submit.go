package ui

import (
	"context"
	"errors"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/fault"
)

// write is a change that a form asks for.
type write func(ctx context.Context, actor access.Actor) error

var errUnreadable = errors.New("form has unreadable inputs")

// submit runs a write, unless an input could not be read.
func (f form) submit(c echo.Context, do write) error {
	if f.Failed() {
		return errUnreadable
	}
	return do(c.Request().Context(), actor(c))
}

// again shows a form's page with what was typed and why it failed, if that is
// something its reader can put right.
func (h *handler) again(c echo.Context, f form, err error, page templ.Component) error {
	if errors.Is(err, errUnreadable) {
		return h.render(c, int(fault.Invalid), page)
	}
	failure := fault.From(err)
	switch failure.Code {
	case fault.Invalid, fault.Conflict, fault.TooLarge, fault.TooMany, fault.Unauthenticated:
		f.Fail(failure)
		f.excuseSlug()
		return h.render(c, int(failure.Code), page)
	default:
		return err
	}
}
