package ui

import (
	"context"
	"io"
	"net/url"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/imports"
	"github.com/headroom/headroom/internal/sheet"
	"github.com/headroom/headroom/views"
)

// importer leads from an upload through its preview to the import. F is what
// is read from the upload, and R what importing that comes to.
type importer[F, R any] struct {
	*handler
	// path is the upload's page, and after is where an import leads.
	path, after string
	read        func(context.Context, access.Actor, io.Reader) (F, error)
	apply       func(ctx context.Context, actor access.Actor, file F, dryRun bool) (R, error)
	ask         func(views.Upload) templ.Component
	preview     func(views.Preview, R) templ.Component
	words       func(R) string
}

func (i importer[F, R]) route(r routes) {
	r.get(i.path, func(c echo.Context) error { return i.show(c, i.ask(views.Upload{Form: blank(), Action: i.path})) })
	r.upload(i.path, i.upload)
	r.post(i.path+"/confirm", i.confirm)
}

func (i importer[F, R]) previews() imports.Previews[F] {
	return imports.Previews[F]{Store: i.Store, Kind: i.path}
}

func (i importer[F, R]) upload(c echo.Context) error {
	ctx := c.Request().Context()
	body, err := uploaded(c)
	if err != nil {
		return i.refuse(c, err)
	}
	file, err := i.read(ctx, actor(c), body)
	if err != nil {
		return i.refuse(c, err)
	}
	result, err := i.apply(ctx, actor(c), file, true)
	if err != nil {
		return i.refuse(c, err)
	}
	id, err := i.previews().Keep(ctx, actor(c), file)
	if err != nil {
		return err
	}
	return i.show(c, i.preview(views.Preview{ID: id, Upload: i.path}, result))
}

func (i importer[F, R]) confirm(c echo.Context) error {
	var result R
	err := i.previews().Confirm(c.Request().Context(), actor(c), posted(c).text("preview"), func(ctx context.Context, file F) (err error) {
		result, err = i.apply(ctx, actor(c), file, false)
		return err
	})
	if err != nil {
		return i.refuse(c, err)
	}
	return done(c, i.after, i.words(result))
}

// refuse asks for the file again, with what is wrong inside it listed apart.
func (i importer[F, R]) refuse(c echo.Context, err error) error {
	f := form{views.NewForm(url.Values{sheet.Field: nil})}
	page := views.Upload{Form: f.Form, Action: i.path}
	if fields := fault.From(err).Fields; len(fields) > 0 && fields[0].Name != sheet.Field {
		page.Problems, err = fields, errUnreadable
	}
	return i.again(c, f, err, i.ask(page))
}

// uploaded streams the file that is the form's only input, so nothing goes to
// disk. Whoever reads it stops at their own limit.
func uploaded(c echo.Context) (io.Reader, error) {
	if parts, err := c.Request().MultipartReader(); err == nil {
		if part, err := parts.NextPart(); err == nil && part.FileName() != "" {
			return part, nil
		}
	}
	return nil, fault.On(fault.Invalid, sheet.Field, "is required")
}
