package manual

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/headroom/headroom/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// project is the top of the checkout.
var project = os.DirFS("../..")

// page is what the tests need of a Markdown file.
type page struct {
	anchors, links []string
	blocks         []block
}

// block is fenced code, with the anchor of the heading above it.
type block struct{ section, language, code string }

func parse(t *testing.T, source []byte) (p page) {
	t.Helper()
	var section string
	document := goldmark.DefaultParser().Parse(text.NewReader(source))
	require.NoError(t, ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Heading:
			section = anchor(string(node.Lines().Value(source)), p.anchors)
			p.anchors = append(p.anchors, section)
		case *ast.Link:
			p.links = append(p.links, string(node.Destination))
		case *ast.Image:
			p.links = append(p.links, string(node.Destination))
		case *ast.FencedCodeBlock:
			p.blocks = append(p.blocks, block{section, string(node.Language(source)), string(node.Lines().Value(source))})
		}
		return ast.WalkContinue, nil
	}))
	return p
}

var punctuation = regexp.MustCompile(`[^\pL\pN _-]`)

// anchor names a heading as GitHub does, which numbers a name that is taken.
func anchor(heading string, taken []string) string {
	plain := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	name := plain
	for n := 1; slices.Contains(taken, name); n++ {
		name = fmt.Sprintf("%s-%d", plain, n)
	}
	return name
}

func TestAPageIsReadAsGitHubShowsIt(t *testing.T) {
	t.Parallel()
	assert.Equal(t, page{
		anchors: []string{"1-acmes-go_on", "again", "again-1"},
		links:   []string{"a.md#b", "c.png"},
		blocks:  []block{{"again-1", "sh", "# [no](link)\n"}},
	}, parse(t, []byte("# 1. Acme's `go_on`\n| [a](a.md#b) | `[no](link)` | ![c](c.png) |\n## Again\n## Again\n```sh\n# [no](link)\n```\n")))
}
