package ui

import (
	"io"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/imports"
	"github.com/headroom/headroom/views"
)

const documentField = "document"

func (h *handler) importForm(c echo.Context) error { return h.show(c, views.EndpointImport(blank())) }

func (h *handler) endpointImport(c echo.Context) error {
	var result imports.Result
	file, err := upload(c)
	if err == nil {
		result, err = h.Imports.OpenAPI(c.Request().Context(), actor(c), file)
	}
	if err != nil {
		f := form{views.NewForm(url.Values{documentField: nil})}
		return h.again(c, f, err, views.EndpointImport(f.Form))
	}
	return done(c, endpointsPath, views.ImportWords(result))
}

// upload streams the file that is the form's only input, so nothing goes to disk.
func upload(c echo.Context) (io.Reader, error) {
	r := c.Request()
	r.Body = http.MaxBytesReader(c.Response().Writer, r.Body, imports.MaxBytes+maxFormBytes)
	if parts, err := r.MultipartReader(); err == nil {
		if part, err := parts.NextPart(); err == nil && part.FileName() != "" {
			return part, nil
		}
	}
	return nil, fault.On(fault.Invalid, documentField, "is required")
}
