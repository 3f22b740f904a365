package journey

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/app/apptest"
	"github.com/headroom/headroom/internal/ui/uitest"
)

// sweep inspects the pages of one database. What one person saw is not
// inspected again for the next.
type sweep struct {
	state string
	seen  map[string]bool
}

func newSweep(state string) sweep { return sweep{state, map[string]bool{}} }

// visit inspects the fullest page of each route that the browser's person can
// reach from the addresses, and requires at least that many routes.
func (s sweep) visit(b *browser, who string, routes int, addresses ...string) {
	b.t.Helper()
	pages, err := uitest.Visitor{Site: b.site, Cookie: b.cookies()}.Crawl(b.t.Context(), 4, "a", addresses...)
	require.NoError(b.t, err, who)
	fullest := map[string]uitest.Page{}
	for _, page := range pages {
		if len(page.Text) > len(fullest[page.Route].Text) {
			fullest[page.Route] = page
		}
	}
	require.GreaterOrEqual(b.t, len(fullest), routes, who)
	for route, page := range fullest {
		if !s.seen[page.Text] {
			s.seen[page.Text] = true
			b.open(page.Address)
			b.inspect(s.state + "/" + who + strings.NewReplacer("/", "-", ":", "").Replace(route))
		}
	}
}

func TestEveryPageOfANewInstall(t *testing.T) {
	t.Parallel()
	node, s := newStores(t).Start(t), newSweep("empty")
	b := newBrowser(t, node.URL)
	b.open("/sign-in")
	b.inspect("empty/anyone-sign-in")
	setUp(b, node)
	s.visit(b, "admin", 20, "/")
	become(t, node, b, person("manager"))
	s.visit(b, "manager", 4, "/")

	node.Put(t, "/plans/free", `{"name":"Free"}`)
	node.Put(t, "/accounts/acme", `{"name":"Acme","plan":"free"}`)
	b.open("/accounts/acme")
	b.inspect("empty/manager-new-account")
	become(t, node, b, person("partner", "acme"))
	s.visit(b, "partner", 10, "/")
}

// longNames holds each text that people type, and how long it may be.
var longNames = map[string]int{
	"accounts.name": 200, "plans.name": 200, "keys.name": 100, "users.name": 200, "api_tokens.name": 100,
	"grants.reason": 500, "burst_tiers.name": 100,
}

func TestEveryPageOfTheDemo(t *testing.T) {
	t.Parallel()
	stores := newStores(t)
	node := stores.Start(t, "--demo")
	// Long names only add to what can go wrong, so the plain demo is there to be looked at.
	if screenshots != "" {
		t.Run("AsItIs", func(t *testing.T) { newSweep("demo").visitDemo(newBrowser(t, node.URL), node) })
	}
	for name, length := range longNames {
		table, column, _ := strings.Cut(name, ".")
		_, err := stores.Pool.Exec(t.Context(), fmt.Sprintf(`UPDATE %s SET %s = rpad(%[2]s || ' ', %d, 'Wide')`, table, column, length))
		require.NoError(t, err)
	}
	t.Run("WithVeryLongNames", func(t *testing.T) { newSweep("long").visitDemo(newBrowser(t, node.URL), node) })
}

func (s sweep) visitDemo(b *browser, node *apptest.Node) {
	b.t.Helper()
	for _, as := range []struct {
		role   string
		routes int
	}{{"admin", 50}, {"manager", 20}, {"partner", 14}} {
		link := regexp.MustCompile(as.role + ` +http://[^/]+(\S+)`).FindStringSubmatch(node.Output.String())
		require.NotNil(b.t, link, "the demo printed no link for the %s", as.role)
		b.open(link[1])
		s.visit(b, as.role, as.routes, "/")
	}
}

func TestNoPageIsWiderThanAPhoneEvenWithTheLargestNumbers(t *testing.T) {
	t.Parallel()
	node, b := start(t)
	long, slug := strings.Repeat("W", 200), strings.Repeat("w", 63)
	node.Put(t, "/endpoints", `{"endpoints":[{"method":"GET","path":"/`+long+`"}]}`)
	node.Put(t, "/plans/"+slug, `{"name":"`+long+`","limits":[{"name":"`+slug+`","limit":1000000000000,"window_seconds":10,"scope":"key"}],
		"quota":{"units":1000000000000},"overrides":[{"method":"GET","path":"/`+long+`","blocked":true}]}`)
	node.Put(t, "/accounts/"+slug, `{"name":"`+long+`","plan":"`+slug+`"}`)
	key := node.Post(t, "/accounts/"+slug+"/keys", `{"name":"`+long[:100]+`","cap":1000000000000}`)
	node.Post(t, "/accounts/"+slug+"/grants", `{"reason":"`+long+`","extra_units":1000000000000,"key_id":"`+key.ID+`"}`)

	b.resize(phone)
	for _, path := range []string{
		"/accounts", "/accounts/" + slug, "/accounts/" + slug + "/plan", "/keys/" + key.ID + "/revoke",
		"/plans", "/plans/" + slug, "/plans/" + slug + "/edit", "/endpoints", "/billing",
	} {
		b.open(path)
		b.assertFits(path)
	}
}
