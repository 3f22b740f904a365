package wholefile_test

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/wholefile"
)

func TestAFileIsWholeOrAsItWas(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path := filepath.Join(dir, "file")
	writing := func(text string, outcome error) func(io.Writer) error {
		return func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			require.NoError(t, err)
			return outcome
		}
	}
	holds := func(want string) {
		t.Helper()
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, want, string(content))
		entries, err := os.ReadDir(dir)
		require.NoError(t, err)
		assert.Len(t, entries, 1, "no draft is left")
	}

	require.NoError(t, wholefile.Create(path, writing("first", nil)))
	require.ErrorIs(t, wholefile.Create(path, writing("second", nil)), os.ErrExist)
	require.ErrorIs(t, wholefile.Replace(path, writing("half", assert.AnError)), assert.AnError)
	holds("first")
	require.NoError(t, wholefile.Replace(path, writing("third", nil)))
	holds("third")
	assert.EqualError(t, wholefile.Replace(dir+"/none/file", writing("", nil)), "cannot write "+dir+"/none/file: no such file or directory")
}
