package manual

import (
	"io/fs"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/app/apptest"
)

// command matches a command's words, without its flags and arguments.
const command = `([a-z][a-z-]*(?: [a-z]+)?)`

func commandsIn(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func TestTheReferenceListsEveryCommandAndNoOther(t *testing.T) {
	t.Parallel()
	reference, err := fs.ReadFile(project, "docs/reference/settings.md")
	require.NoError(t, err)
	help := apptest.Exec(t, nil, "--help")
	require.Zero(t, help.Wait(t))

	offered := commandsIn(`(?m)^  `+command, help.Stdout.String())
	require.Contains(t, offered, "token create")
	assert.Equal(t, offered, commandsIn("`headroom "+command, string(reference)))
}
