package ui

import (
	"io"
	"mime"
	"net/http"

	"github.com/labstack/echo/v4"
	"golang.org/x/text/encoding/unicode"

	"github.com/headroom/headroom/internal/sheet/table"
)

// streamCSV answers with the file that write streams, or with the page of an
// error that comes before its first byte. The byte-order mark makes Excel read accents.
func (h *handler) streamCSV(c echo.Context, name string, write func(io.Writer) error) error {
	return h.streamTable(c, table.CSV, name, write)
}

// streamTable is streamCSV for either format.
func (h *handler) streamTable(c echo.Context, format table.Format, name string, write func(io.Writer) error) error {
	header, file := c.Response().Header(), io.Writer(c.Response())
	if format == table.CSV {
		file = unicode.UTF8BOM.NewEncoder().Writer(file)
	}
	header.Set(echo.HeaderContentType, format.ContentType())
	header.Set(echo.HeaderContentDisposition, mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	err := write(file)
	if err == nil {
		return nil
	}
	if c.Response().Committed {
		// Breaking the connection keeps half a file from passing for a whole one.
		h.fail(err, c)
		panic(http.ErrAbortHandler)
	}
	header.Del(echo.HeaderContentType)
	header.Del(echo.HeaderContentDisposition)
	return err
}
