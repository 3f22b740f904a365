package endpoints_test

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/headroom/headroom/internal/endpoints"
)

// router is a naive backend, which tries a regular expression for each rule.
type router struct{ mindsCase, mindsSlash bool }

var routers = []router{{false, false}, {true, false}, {false, true}, {true, true}}

func (r router) route(rules []string, method, target string) string {
	winner, best := other, ""
	for _, rule := range rules {
		ruleMethod, template, _ := strings.Cut(rule, " ")
		fit := slices.Index([]string{method, map[string]string{"HEAD": "GET"}[method], "*"}, ruleMethod)
		if fit < 0 || !r.expression(template).MatchString(target) {
			continue
		}
		template = strings.TrimSuffix(template, "/")
		order := ""
		for _, s := range strings.Split(template, "/")[1:] {
			switch {
			case s == "*":
				order += "4"
			case s == "{}":
				order += "3"
			case strings.Contains(s, "{}"):
				order += "2"
			default:
				order += "1"
			}
		}
		literals := len(strings.NewReplacer("{}", "", "/", "").Replace(template))
		order += "0" + string(rune('z'-literals)) + string(rune('0'+fit)) + strings.ToLower(template)
		if best == "" || order < best {
			winner, best = strings.ReplaceAll(rule, "{}", "{p}"), order
		}
	}
	return winner
}

func (r router) expression(template string) *regexp.Regexp {
	template, slash := strings.CutSuffix(template, "/")
	template, open := strings.CutSuffix(template, "/*")
	source := "^" + strings.ReplaceAll(regexp.QuoteMeta(template), `\{\}`, "[^/]+")
	switch {
	case open:
		source += "(/.*)?"
	case !r.mindsSlash:
		source += "/?"
	case slash:
		source += "/"
	}
	if !r.mindsCase {
		source = "(?i)" + source
	}
	return regexp.MustCompile(source + "$")
}

func drawPath(t *rapid.T, most int, segments ...string) string {
	return "/" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(segments), 1, most).Draw(t, "segments"), "/")
}

func drawRules(t *rapid.T) (rules []string, table *endpoints.Table) {
	var named []string
	shapes := map[string]bool{}
	for range rapid.IntRange(1, 12).Draw(t, "rules") {
		method := rapid.SampledFrom([]string{"GET", "GET", "HEAD", "POST", "*"}).Draw(t, "method")
		template := drawPath(t, 3, "a", "b", "A", "{}", "{}", "{}.b", "a{}", "{}.{}") + rapid.SampledFrom([]string{"", "", "/", "/*"}).Draw(t, "end")
		route := endpoints.Route{Method: method, Path: strings.ReplaceAll(template, "{}", "{p}")}
		shape, err := route.Shape()
		require.NoError(t, err)
		if !shapes[shape] {
			shapes[shape] = true
			rules, named = append(rules, method+" "+template), append(named, method+" "+route.Path)
		}
	}
	return rules, tableOf(t, named...)
}

func TestPlainPathsMatchExactlyWhatNaiveRoutersDo(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		rules, table := drawRules(t)
		for range 4 {
			method := rapid.SampledFrom([]string{"GET", "HEAD", "POST"}).Draw(t, "method")
			target := drawPath(t, 3, "a", "a", "b", "A", "a.b", "A.B", "ab", ".b") + rapid.SampledFrom([]string{"", "/"}).Draw(t, "end")
			var want []string
			for _, r := range routers {
				if name := r.route(rules, method, target); !slices.Contains(want, name) {
					want = append(want, name)
				}
			}
			require.ElementsMatch(t, want, matched(table, method+" "+target))
		}
	})
}

func replacing(pattern, with string) func(string) string {
	expression := regexp.MustCompile(pattern)
	return func(s string) string { return expression.ReplaceAllString(s, with) }
}

func unescape(s string) string {
	return regexp.MustCompile(`%[[:xdigit:]]{2}`).ReplaceAllStringFunc(s, func(escape string) string {
		c, _ := url.PathUnescape(escape)
		return c
	})
}

// hops are what servers on the way do to a path, written independently of the package.
var hops = []func(string) string{
	unescape,
	replacing(`#.*`, ""),
	replacing(`\x00.*`, ""),
	replacing(`;[^/]*`, ""),
	replacing(`\\`, "/"),
	replacing(`/+`, "/"),
	func(s string) string {
		if clean := path.Clean(s); clean != "/" && (strings.HasSuffix(s, "/") || strings.HasSuffix(s, "/.") || strings.HasSuffix(s, "/..")) {
			return clean + "/"
		}
		return path.Clean(s)
	},
}

func TestWhatAnyChainOfServersRoutesToIsAmongTheMatches(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		rules, table := drawRules(t)
		sent := drawPath(t, 5, "a", "b", "A", "a.b", "", ".", "..", "..;", "%2e%2e", "%61", "%2561", "a%2Fb", `a\b`, "a;b", "a#", "b%00", "%z")
		found := matched(table, "GET "+sent)
		for range 8 {
			target := sent
			for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(hops)-1), 0, 5).Draw(t, "hops") {
				target = hops[i](target)
			}
			if rapid.Bool().Draw(t, "splits before decoding") {
				target = strings.ReplaceAll(target, "%2F", "~")
			}
			r := rapid.SampledFrom(routers).Draw(t, "router")
			require.Contains(t, found, r.route(rules, "GET", unescape(target)), "read as %q", target)
		}
	})
}
