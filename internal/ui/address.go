package ui

import (
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"
)

// local returns next if it is a path on this site, and otherwise the fallback.
func local(next, otherwise string) string {
	to, err := url.Parse(next)
	// Browsers read a backslash as a slash, and two slashes as another host.
	if err != nil || !strings.HasPrefix(next, "/") || strings.Contains(to.Path, `\`) || to.Host != "" || path.Clean(to.Path) != to.Path {
		return otherwise
	}
	return to.RequestURI()
}

// parseID makes what is no id into one that nothing has.
func parseID(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

func pathID(c echo.Context) int64 { return parseID(c.Param("id")) }

// with returns the page's own address with one parameter set, or removed if
// value is empty.
func with(c echo.Context, name, value string) string {
	to := *c.Request().URL
	query := to.Query()
	if query.Del(name); value != "" {
		query.Set(name, value)
	}
	to.RawQuery = query.Encode()
	return to.RequestURI()
}

func search(c echo.Context) string { return strings.TrimSpace(c.QueryParam("q")) }
