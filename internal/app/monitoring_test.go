package app_test

import (
	"encoding/json"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/headroom/headroom/embedded"
	"github.com/headroom/headroom/internal/app/apptest"
	"github.com/headroom/headroom/internal/status"
)

func projectFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile("../../" + path)
	require.NoError(t, err)
	return string(content)
}

func captures(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func TestRulesDashboardAndDocsNameTheMetricsThatANodeHas(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	scrape := func() (page string) {
		require.Eventually(t, func() bool {
			page = apptest.Send(t, http.MethodGet, node.CheckURL+"/metrics", "").Body
			return strings.Contains(page, "\nheadroom_postgres_up 1\n")
		}, apptest.Patience, apptest.Tick)
		return page
	}
	const series = `(?m)^(headroom_\S+) `
	before := scrape()
	key := node.Partner(t, "acme", twoUnits).Secret
	for _, secret := range []string{key, key, key, "unknown", ""} {
		node.Forward(t, secret, http.MethodGet, "/orders/"+secret)
	}
	metrics := scrape()
	assert.Equal(t, captures(series, before), captures(series, metrics), "traffic makes no new series")
	assert.Regexp(t, `\nheadroom_decision_batch_seconds_count [1-9]`, metrics)

	rules, dashboard := projectFile(t, "deploy/prometheus/alerts.yml"), projectFile(t, "deploy/grafana/dashboard.json")
	require.True(t, json.Valid([]byte(dashboard)))
	for _, name := range captures(`\b((?:headroom|process)_\w+)`, rules+dashboard) {
		assert.Contains(t, captures(`(?m)^(\w+)`, metrics), name)
	}
	for _, label := range captures(`((?:outcome|reason|channel|state)="\w+")`, strings.NewReplacer(`\"`, `"`, "!=", "=").Replace(rules+dashboard)) {
		assert.Contains(t, metrics, label)
	}
	assert.ElementsMatch(t, captures(`# TYPE (headroom_\w+)`, metrics), captures("\\| `(headroom_\\w+)`", projectFile(t, "docs/runbook.md")))

	var file struct {
		Groups []struct{ Rules []struct{ Alert string } }
	}
	require.NoError(t, yaml.Unmarshal([]byte(rules), &file))
	var alerts []string
	for _, rule := range file.Groups[0].Rules {
		alerts = append(alerts, rule.Alert)
	}
	assert.Equal(t, captures(`(?m)^### (\w+)$`, projectFile(t, "docs/runbook.md")), alerts)
}

func TestTheStatusListsServersAndEmbeddedNodesWhileTheyRun(t *testing.T) {
	t.Parallel()
	stores := apptest.NewStores(t)
	node := stores.Start(t)
	await := func(want ...status.Kind) {
		t.Helper()
		require.Eventually(t, func() bool {
			nodes := apptest.Decode[status.Status](t, node.API(t, http.MethodGet, "/status", "")).Nodes
			return slices.EqualFunc(nodes, want, func(n status.Node, kind status.Kind) bool { return n.Kind == kind && n.Version != "" })
		}, apptest.Patience, apptest.Tick)
	}
	inService, err := embedded.Open(t.Context(), embedded.Config{DatabaseURL: stores.DatabaseURL, RedisURL: stores.Redis.URL})
	require.NoError(t, err)
	await(status.Server, status.Embedded)
	require.NoError(t, inService.Close(t.Context()))
	await(status.Server)
}

func TestANodeIsReadyWhileItCanDecide(t *testing.T) {
	t.Parallel()
	stores := apptest.NewStores(t)
	degrading, closed := stores.Start(t, "--redis-timeout=200ms"), stores.Start(t, "--redis-timeout=200ms", "--on-redis-failure=closed")
	answers := func(node *apptest.Node, path string, want int) func() bool {
		return func() bool {
			return apptest.Send(t, http.MethodGet, node.URL+path, "").Status == want && apptest.Send(t, http.MethodGet, node.CheckURL+path, "").Status == want
		}
	}
	stores.Redis.Kill()
	require.Eventually(t, answers(closed, "/readyz", http.StatusServiceUnavailable), apptest.Patience, apptest.Tick)
	assert.Condition(t, answers(closed, "/healthz", http.StatusOK))
	require.Eventually(t, func() bool { return degrading.App.Enforcer.Health().Degraded }, apptest.Patience, apptest.Tick)
	assert.Condition(t, answers(degrading, "/readyz", http.StatusOK))
	stores.Redis.Start()
	require.Eventually(t, answers(closed, "/readyz", http.StatusOK), apptest.Patience, apptest.Tick)
}
