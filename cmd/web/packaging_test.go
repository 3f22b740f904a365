package main

import (
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

// longestStop is what a node promises.
const longestStop = 20 * time.Second

func shipped(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile("../../" + path)
	require.NoError(t, err)
	return string(content)
}

// pairs returns what a pattern's two groups match, line by line.
func pairs(text, pattern string) map[string]string {
	found := map[string]string{}
	for _, match := range regexp.MustCompile("(?m)"+pattern).FindAllStringSubmatch(text, -1) {
		found[match[1]] = match[2]
	}
	return found
}

// commandOf returns the command that a command line runs.
func commandOf(t *testing.T, line []string) string {
	t.Helper()
	require.Regexp(t, `(^|/)headroom$`, line[0])
	traced, err := kong.Trace(kong.Must(&commands{}), line[1:])
	require.NoError(t, err)
	require.NoError(t, traced.Error)
	return traced.Command()
}

func TestTheUnitServesAndLeavesTimeToFlush(t *testing.T) {
	t.Parallel()
	unit := pairs(shipped(t, "deploy/systemd/headroom.service"), `^(\w+)=(.*)$`)
	assert.Equal(t, "serve", commandOf(t, strings.Fields(unit["ExecStart"])))
	assert.Equal(t, "mixed", unit["KillMode"], "the private stores must outlast the flush")
	patience, err := time.ParseDuration(unit["TimeoutStopSec"] + "s")
	require.NoError(t, err)
	assert.Greater(t, patience, longestStop)
	assert.Equal(t, unit["EnvironmentFile"]+"\n", shipped(t, "packaging/deb/conffiles"))

	control := pairs(shipped(t, "packaging/deb/headroomctl"), `--property='?(\w+)=(.*?)'? \\$`)
	for _, property := range []string{"User", "EnvironmentFile", "Environment", "StateDirectory", "StateDirectoryMode"} {
		require.NotEmpty(t, unit[property])
		assert.Equal(t, unit[property], control[property], "headroomctl has the service's %s", property)
	}
	examples := pairs(shipped(t, "deploy/systemd/headroom.env"), `^#?(\w+)=(.*)$`)
	require.NotEmpty(t, examples)
	assert.Subset(t, settings(), slices.Collect(maps.Keys(examples)))
}

func TestTheImageServesWithoutRootAndChecksItsHealth(t *testing.T) {
	t.Parallel()
	dockerfile := shipped(t, "Dockerfile")
	last := pairs(dockerfile, `^([A-Z]+) (.*)$`)
	words := func(instruction string) (list []string) {
		_, array, _ := strings.Cut(last[instruction], "[")
		require.NoError(t, json.Unmarshal([]byte("["+array), &list), "without a shell, signals reach the node")
		return list
	}
	assert.Equal(t, "serve", commandOf(t, append(words("ENTRYPOINT"), words("CMD")...)))
	assert.Equal(t, "health", commandOf(t, words("HEALTHCHECK")))
	assert.Regexp(t, `^[1-9]\d*:`, last["USER"])
	assert.Contains(t, dockerfile, "FROM golang:"+pairs(shipped(t, "go.mod"), `^(go) (\d+\.\d+)`)["go"]+"-")

	env := pairs(dockerfile, `^ENV (\w+)=(.*)$`)
	assert.Equal(t, env["HEADROOM_DATA_DIR"], last["VOLUME"])
	assert.Equal(t, env["HEADROOM_LISTEN"]+" "+env["HEADROOM_CHECK_LISTEN"], "0.0.0.0:"+strings.ReplaceAll(last["EXPOSE"], " ", " 0.0.0.0:"))
}

type composeService struct {
	Image                             string
	Command, Ports, Volumes, Networks []string
	Environment                       map[string]string
	Healthcheck                       struct{ Test []string }
	StopGracePeriod                   time.Duration                         `yaml:"stop_grace_period"`
	DependsOn                         map[string]struct{ Condition string } `yaml:"depends_on"`
}

func TestComposeOffersEverySettingAndHidesItsStores(t *testing.T) {
	t.Parallel()
	var compose struct {
		Services map[string]composeService
		Networks map[string]struct{ Internal bool }
	}
	require.NoError(t, yaml.Unmarshal([]byte(shipped(t, "docker-compose.yml")), &compose))
	node, postgres, redis := compose.Services["headroom"], compose.Services["postgres"], compose.Services["redis"]
	dockerfile := shipped(t, "Dockerfile")
	image := pairs(dockerfile, `^ENV (\w+)=(.*)$`)

	offered := slices.Concat(slices.Collect(maps.Keys(node.Environment)), slices.Collect(maps.Keys(image)))
	assert.ElementsMatch(t, append(settings(), "PGPASSWORD", "TMPDIR"), append(offered, "HEADROOM_REDIS_MODE"), "this Redis has only one mode")
	assert.Contains(t, node.Volumes, "headroom:"+image["HEADROOM_DATA_DIR"], "the secret key outlives the container")
	assert.Greater(t, node.StopGracePeriod, longestStop)
	assert.Equal(t, []string{"127.0.0.1:8080:8080", "127.0.0.1:8081:8081"}, node.Ports)

	for _, name := range []string{"postgres", "redis"} {
		store := compose.Services[name]
		assert.Empty(t, store.Ports, name)
		assert.NotEmpty(t, store.Volumes, name)
		assert.NotEmpty(t, store.Healthcheck.Test, name)
		require.Len(t, store.Networks, 1, name)
		assert.True(t, compose.Networks[store.Networks[0]].Internal, name)
		assert.Subset(t, node.Networks, store.Networks, name)
		assert.Equal(t, "service_healthy", node.DependsOn[name].Condition, name)
	}
	assert.Contains(t, dockerfile, "postgresql"+strings.TrimPrefix(postgres.Image, "postgres:")+"-client", "pg_dump refuses a newer server")
	assert.Contains(t, strings.Join(redis.Command, " "), "--maxmemory-policy noeviction")

	const required = `^\$\{\w+:\?[^}]+\}$`
	assert.Regexp(t, required, postgres.Environment["POSTGRES_PASSWORD"])
	assert.Equal(t, postgres.Environment["POSTGRES_PASSWORD"], node.Environment["PGPASSWORD"])
	password := redis.Command[slices.Index(redis.Command, "--requirepass")+1]
	assert.Regexp(t, required, password)
	assert.Equal(t, "redis://:"+password+"@redis:6379", node.Environment["HEADROOM_REDIS_URL"])
}
