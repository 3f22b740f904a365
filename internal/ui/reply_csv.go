package ui

import (
	"io"
	"mime"
	"net/http"

	"github.com/labstack/echo/v4"
	"golang.org/x/text/encoding/unicode"
)

// streamCSV answers with the file that write streams, or with the page of an
// error that comes before its first byte. The byte-order mark makes Excel read accents.
func (h *handler) streamCSV(c echo.Context, name string, write func(io.Writer) error) error {
	header := c.Response().Header()
	header.Set(echo.HeaderContentType, "text/csv; charset=utf-8")
	header.Set(echo.HeaderContentDisposition, mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	err := write(unicode.UTF8BOM.NewEncoder().Writer(c.Response()))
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
