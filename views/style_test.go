package views

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/static"
)

func contents(t *testing.T, pattern string) (names []string, all string) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	var text strings.Builder
	for _, path := range paths {
		content, err := os.ReadFile(filepath.Clean(path))
		require.NoError(t, err)
		text.Write(content)
		names = append(names, filepath.Base(path))
	}
	return names, text.String()
}

func TestEverySheetIsLinkedAndNoClassInItIsDead(t *testing.T) {
	t.Parallel()
	sheets, styles := contents(t, "../static/*.css")
	assert.ElementsMatch(t, sheets, static.Sheets())

	_, code := contents(t, "*.go")
	// The digit that ends a class such as hang-1 is computed.
	for _, class := range regexp.MustCompile(`\.([a-z][a-z-]+)`).FindAllStringSubmatch(styles, -1) {
		if !strings.Contains(code, class[1]) {
			t.Errorf("no page has the class %s", class[1])
		}
	}
}
