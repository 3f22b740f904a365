// Package static holds the style sheets, script and icon of the pages. They
// are served as written: there is no build step.
package static

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"path"
	"sync"
)

// Prefix is the path that Handler must be mounted at.
const Prefix = "/static/"

//go:embed *.css *.js *.svg
var files embed.FS

// version changes whenever any file does.
var version = sync.OnceValue(func() string {
	sum := sha256.New()
	// Reading embedded files cannot fail.
	names, _ := fs.Glob(files, "*")
	for _, name := range names {
		content, _ := files.ReadFile(name)
		sum.Write(content)
	}
	return hex.EncodeToString(sum.Sum(nil)[:6])
})

// Sheets returns the style sheets in order, from the most general to the least.
func Sheets() []string {
	return []string{"tokens.css", "layout.css", "components.css", "forms.css", "tables.css", "charts.css", "pages.css", "statement.css"}
}

// URL returns the address of a file, which a browser may keep for ever.
func URL(name string) string { return Prefix + name + "?v=" + version() }

// Handler serves the files.
func Handler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// During an upgrade a node may be asked for another node's version,
		// and its own copy must not be kept under that address.
		if r.URL.Query().Get("v") == version() {
			w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
		}
		http.ServeFileFS(w, r, files, path.Base(r.URL.Path))
	})
}
