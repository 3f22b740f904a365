package manual

import (
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// mention is how code, alert rules and units name a page: by its path in the project.
var mention = regexp.MustCompile(`\bdocs/[\w/-]+\.md(#[\w-]+)?`)

// survey parses every page, and lists the pages that every other file mentions.
func survey(t *testing.T) (pages map[string]page, mentions map[string][]string) {
	t.Helper()
	pages, mentions = map[string]page{}, map[string][]string{}
	require.NoError(t, fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "bin", "dist", "node_modules"}, entry.Name()):
			return fs.SkipDir
		case !entry.Type().IsRegular():
			return nil
		}
		content, err := fs.ReadFile(project, name)
		if path.Ext(name) == ".md" {
			pages[name] = parse(t, content)
		} else if strings.Contains(string(content), "docs/") {
			mentions[name] = mention.FindAllString(string(content), -1)
		}
		return err
	}))
	return pages, mentions
}

func TestEveryLinkLeadsSomewhereAndTheReadmeToEveryPage(t *testing.T) {
	t.Parallel()
	pages, mentions := survey(t)
	follow := func(from, folder, link string) {
		to, err := url.Parse(link)
		if !assert.NoError(t, err, from) || to.IsAbs() {
			return
		}
		target := from
		if to.Path != "" {
			target = path.Join(folder, to.Path)
		}
		if _, err := fs.Stat(project, target); assert.NoError(t, err, "%s links to %s", from, link) && to.Fragment != "" {
			assert.Contains(t, pages[target].anchors, to.Fragment, "%s links to %s", from, link)
		}
	}

	for name, p := range pages {
		for _, link := range p.links {
			follow(name, path.Dir(name), link)
		}
		if strings.HasPrefix(name, "docs/") {
			assert.Contains(t, pages["README.md"].links, name)
		}
	}
	require.NotEmpty(t, mentions["deploy/prometheus/alerts.yml"])
	for name, links := range mentions {
		for _, link := range links {
			follow(name, ".", link)
		}
	}
}
