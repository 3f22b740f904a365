package ways_test

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/headroom/headroom/deploy"
)

// envoyStandIn does with a call what Envoy's HTTP ext_authz does under the
// shipped config's path and header lists. It tests those and Headroom's side,
// and proves nothing about Envoy itself.
type envoyStandIn struct {
	checkURL string
	backend  http.Handler

	removed, toCheck, toBackend, toClient []matcher
	errorHeaders                          []envoyHeader
}

// matcher is Envoy's StringMatcher. It sees header names in lower case.
type matcher struct{ Exact, Prefix, Contains string }

func matches(list []matcher, name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(list, func(m matcher) bool {
		return name == m.Exact || (m.Prefix != "" && strings.HasPrefix(name, m.Prefix)) || (m.Contains != "" && strings.Contains(name, m.Contains))
	})
}

// setting returns the value of the one member with this name, at any depth.
func setting[T any](t *testing.T, root *yaml.Node, name string) T {
	var found []*yaml.Node
	for queue := []*yaml.Node{root}; len(queue) > 0; queue = append(queue[1:], queue[0].Content...) {
		for i, node := 0, queue[0]; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
			if node.Content[i].Value == name {
				found = append(found, node.Content[i+1])
			}
		}
	}
	require.Len(t, found, 1, name)
	var value T
	require.NoError(t, found[0].Decode(&value))
	return value
}

func startEnvoyStandIn(t *testing.T, s *site) running {
	text, err := deploy.Files.ReadFile("envoy/envoy.yaml")
	require.NoError(t, err)
	config := new(yaml.Node)
	require.NoError(t, yaml.Unmarshal(text, config))
	require.Equal(t, "ServiceUnavailable", setting[struct{ Code string }](t, config, "status_on_error").Code)
	list := func(name string) []matcher { return setting[struct{ Patterns []matcher }](t, config, name).Patterns }
	backend, err := url.Parse(s.backend.URL)
	require.NoError(t, err)
	server := httptest.NewServer(&envoyStandIn{
		checkURL:     s.CheckURL + setting[string](t, config, "path_prefix"),
		backend:      httputil.NewSingleHostReverseProxy(backend),
		removed:      []matcher{setting[matcher](t, config, "key_matcher")},
		toCheck:      append(list("allowed_headers"), matcher{Exact: "authorization"}),
		toBackend:    list("allowed_upstream_headers"),
		toClient:     list("allowed_client_headers_on_success"),
		errorHeaders: setting[[]envoyHeader](t, config, "headers_to_add"),
	})
	t.Cleanup(server.Close)
	return running{url: server.URL, logs: func() string { return "" }}
}

type envoyHeader struct{ Header struct{ Key, Value string } }

func copyMatching(to, from http.Header, list []matcher) {
	for name, values := range from {
		if matches(list, name) {
			to[name] = values
		}
	}
}

func (e *envoyStandIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	maps.DeleteFunc(r.Header, func(name string, _ []string) bool { return matches(e.removed, name) })
	// Envoy is done with a client's Connection header before any filter runs.
	if r.Header.Get("Upgrade") == "" {
		r.Header.Del("Connection")
	}
	answer, err := e.ask(r)
	if err == nil {
		defer answer.Body.Close()
	}
	switch {
	case err != nil || answer.StatusCode >= http.StatusInternalServerError:
		for _, added := range e.errorHeaders {
			w.Header().Add(added.Header.Key, added.Header.Value)
		}
		w.WriteHeader(http.StatusServiceUnavailable)
	case answer.StatusCode != http.StatusOK:
		maps.Copy(w.Header(), answer.Header)
		w.WriteHeader(answer.StatusCode)
		_, _ = io.Copy(w, answer.Body)
	default:
		copyMatching(r.Header, answer.Header, e.toBackend)
		copyMatching(w.Header(), answer.Header, e.toClient)
		e.backend.ServeHTTP(w, r)
	}
}

func (e *envoyStandIn) ask(r *http.Request) (*http.Response, error) {
	check, err := http.NewRequestWithContext(r.Context(), r.Method, e.checkURL+r.RequestURI, nil)
	if err != nil {
		return nil, err
	}
	check.Host = r.Host
	copyMatching(check.Header, r.Header, e.toCheck)
	return http.DefaultTransport.RoundTrip(check)
}
