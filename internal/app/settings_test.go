package app_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/app"
	"github.com/headroom/headroom/internal/app/apptest"
)

func TestAWrongSettingIsNamed(t *testing.T) {
	t.Parallel()
	stores := apptest.NewStores(t)
	for flags, want := range map[string]string{
		"--mode=strict":                                             `HEADROOM_MODE (--mode): must be enforce or observe, not "strict"`,
		"--redis-mode=ring":                                         "HEADROOM_REDIS_MODE (--redis-mode): must be single, sentinel or cluster",
		"--redis-mode=cluster --redis-url=":                         "cluster needs HEADROOM_REDIS_URL",
		"--on-redis-failure=open":                                   "HEADROOM_ON_REDIS_FAILURE",
		"--redis-timeout=0s":                                        "HEADROOM_REDIS_TIMEOUT",
		"--trusted-proxies=10.0.0.0/33":                             "HEADROOM_TRUSTED_PROXIES",
		"--smtp-url=http://me:hunter2@mail.invalid":                 "HEADROOM_SMTP_URL",
		"--smtp-url=smtp://me:hunter2@mail.invalid":                 "HEADROOM_MAIL_FROM",
		"--smtp-url=smtp://mail.invalid --mail-from=a@example.com":  "HEADROOM_PUBLIC_URL",
		"--webhook-allow=intranet":                                  "HEADROOM_WEBHOOK_ALLOW",
		"--oidc-client-secret=hunter2":                              "HEADROOM_OIDC_ISSUER",
		"--oidc-issuer=http://login.invalid":                        "http is only for loopback",
		"--oidc-issuer=https://login.invalid":                       "HEADROOM_OIDC_CLIENT_ID",
		"--oidc-issuer=https://login.invalid --oidc-client-id=a":    "HEADROOM_PUBLIC_URL",
		"--log-level=loud":                                          "HEADROOM_LOG_LEVEL",
		"--listen=8080":                                             "HEADROOM_LISTEN (--listen): must be HOST:PORT",
		"--check-listen=127.0.0.1:70000":                            "HEADROOM_CHECK_LISTEN",
		"--listen=" + stores.Redis.Addr:                             "HEADROOM_LISTEN (--listen): " + stores.Redis.Addr + " is already in use",
		"--key-sources=cookie:key":                                  "HEADROOM_KEY_SOURCES",
		"--secret-key=hunter2":                                      "HEADROOM_SECRET_KEY (--secret-key): must be at least 16 characters",
		"--public-url=example.com":                                  "HEADROOM_PUBLIC_URL",
		"--public-url=https://example.com/headroom":                 "with no path",
		"--proxy-listen=127.0.0.1:0":                                "HEADROOM_PROXY_UPSTREAM",
		"--proxy-upstream=http://api.invalid":                       "HEADROOM_PROXY_LISTEN",
		"--proxy-listen=here --proxy-upstream=http://api.invalid":   "HEADROOM_PROXY_LISTEN (--proxy-listen): must be HOST:PORT",
		"--proxy-listen=127.0.0.1:0 --proxy-upstream=api.invalid":   "HEADROOM_PROXY_UPSTREAM",
		"--secret-key= --data-dir=settings_test.go/data":            "HEADROOM_DATA_DIR",
		"--database-url=me:hunter2":                                 "HEADROOM_DATABASE_URL",
		"--database-url=postgres://:hunter2@/x?host=" + t.TempDir(): "cannot reach Postgres",
		"--redis-url=redis://:hunter2%zz@":                          "Redis URL",
		"--redis-url=unix://:hunter2@" + t.TempDir() + "/none":      "cannot reach Redis",
	} {
		_, err := open(t, stores.Flags(strings.Fields(flags)...)...)
		require.ErrorContains(t, err, want, flags)
		assert.NotContains(t, err.Error(), "hunter2", flags)
		assert.NotContains(t, err.Error(), "\n", flags)
	}
}

func TestTheManualListsEverySettingWithItsDefault(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../../docs/reference/settings.md")
	require.NoError(t, err)
	documented := map[string]string{}
	for _, row := range regexp.MustCompile("(?m)^\\| `(HEADROOM_\\w+)` \\| (?:unset|`(.+?)`) \\|").FindAllStringSubmatch(string(manual), -1) {
		documented[row[1]] = row[2]
	}

	defined := map[string]string{}
	for _, flag := range kong.Must(&app.Settings{}, kong.DefaultEnvars("HEADROOM"), kong.NoDefaultHelp()).Model.Flags {
		defined[flag.Envs[0]] = flag.Default
	}
	assert.Equal(t, defined, documented)
}
