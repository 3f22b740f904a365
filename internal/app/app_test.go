package app_test

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/app"
	"github.com/headroom/headroom/internal/app/apptest"
	"github.com/headroom/headroom/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const twoUnits = `{"name":"Two","quota":{"units":2}}`

func open(t *testing.T, flags ...string) (*app.App, error) {
	t.Helper()
	return app.Open(t.Context(), app.Config{Settings: apptest.Settings(t, flags...), Out: io.Discard, Log: io.Discard})
}

func TestANodeAnswersOnEveryListener(t *testing.T) {
	t.Parallel()
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.Header.Get("X-Headroom-Account"))
	}))
	t.Cleanup(upstream.Close)
	node := apptest.Start(t, "--proxy-listen=127.0.0.1:0", "--proxy-upstream="+upstream.URL, "--key-sources=header:X-API-Key,query:key")

	for _, address := range []string{
		node.URL + "/healthz", node.URL + "/readyz", node.URL + "/api/v1/openapi.json", node.CheckURL + "/healthz", node.CheckURL + "/readyz",
	} {
		assert.Equal(t, http.StatusOK, apptest.Send(t, http.MethodGet, address, "").Status, address)
	}
	key := node.Partner(t, "acme", twoUnits).Secret
	assert.Equal(t, "acme", apptest.Send(t, http.MethodGet, node.ProxyURL+"/orders?key="+key, "").Body)
	assert.Equal(t, http.StatusOK, node.Forward(t, key, http.MethodGet, "/orders").Status)
	assert.Equal(t, http.StatusTooManyRequests, node.Ping(t, key).Status)
	node.AwaitUnits(t, "acme", 2)
	assert.Contains(t, apptest.Send(t, http.MethodGet, node.CheckURL+"/metrics", "").Body, "\nheadroom_")
	assert.NotContains(t, node.Output.String(), key)
}

func TestTheFakeClockDatesRecordsAndDecisions(t *testing.T) {
	t.Parallel()
	stores := apptest.NewStores(t)
	start := time.Date(2031, time.May, 5, 0, 0, 0, 0, time.UTC)
	stores.Clock = testenv.NewClock(start)
	node := stores.Start(t)
	key := node.Partner(t, "acme", `{"name":"One","quota":{"units":1}}`).Secret
	assert.Equal(t, start, node.Usage(t, "acme").PeriodStart)
	assert.Equal(t, http.StatusOK, node.Ping(t, key).Status)
	assert.Equal(t, http.StatusTooManyRequests, node.Ping(t, key).Status)
	stores.Clock.Set(start.AddDate(0, 1, 0))
	assert.Equal(t, http.StatusOK, node.Ping(t, key).Status)
}

func TestModesReachTheEnforcer(t *testing.T) {
	t.Parallel()
	stores := apptest.NewStores(t)
	observing := stores.Start(t, "--mode= Observe")
	assert.Equal(t, http.StatusOK, observing.Ping(t, "no key that anyone has").Status)

	key := observing.Partner(t, "acme", twoUnits).Secret
	degrading := stores.Start(t, "--redis-timeout=50ms")
	closed := stores.Start(t, "--redis-timeout=50ms", "--on-redis-failure=closed")
	stores.Redis.Kill()
	assert.Equal(t, "true", degrading.Ping(t, key).Header.Get("X-Headroom-Degraded"))
	assert.Equal(t, http.StatusServiceUnavailable, closed.Ping(t, key).Status)
	degrading.AwaitUnits(t, "acme", 1)
}

func TestTheSetUpLinkIsPrintedUntilThereIsAUser(t *testing.T) {
	t.Parallel()
	stores := apptest.NewStores(t)
	node := stores.Start(t, "--public-url=HTTPS://Headroom.example.com/")
	link := regexp.MustCompile(`https://headroom\.example\.com/setup\?token=(\w+)`)
	require.Eventually(t, func() bool { return link.MatchString(node.Output.String()) }, apptest.Patience, apptest.Tick)
	token := link.FindStringSubmatch(node.Output.String())[1]

	form := url.Values{"token": {token}, "name": {"Test admin"}, "email": {"admin@example.com"}, "password": {"a long enough password"}}
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, node.URL+"/setup?token="+token, strings.NewReader(form.Encode()))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := http.DefaultTransport.RoundTrip(request)
	require.NoError(t, err)
	defer response.Body.Close()
	require.NotEmpty(t, response.Cookies(), response.Status)
	assert.True(t, response.Cookies()[0].Secure)

	later := stores.Start(t)
	require.Eventually(t, func() bool { return strings.Contains(later.Output.String(), "msg=ready") }, apptest.Patience, apptest.Tick)
	assert.NotContains(t, later.Output.String(), "/setup")
}

func TestCloseFreesThePortsOfANodeThatNeverRan(t *testing.T) {
	t.Parallel()
	node, err := open(t, apptest.NewStores(t).Flags()...)
	require.NoError(t, err)
	require.NoError(t, node.Close())
	require.NoError(t, node.Close())
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", strings.TrimPrefix(node.URL, "http://"))
	require.NoError(t, err)
	require.NoError(t, listener.Close())
}

func TestRealAndDemoDataNeverMix(t *testing.T) {
	t.Parallel()
	stores := apptest.NewStores(t)
	stores.Start(t).Put(t, "/plans/real", twoUnits)
	_, err := open(t, stores.Flags("--demo")...)
	require.ErrorContains(t, err, "holds other data")

	stores = apptest.NewStores(t)
	_, err = stores.Pool.Exec(t.Context(), "UPDATE install SET demo = true")
	require.NoError(t, err)
	_, err = open(t, stores.Flags()...)
	require.ErrorContains(t, err, "add --demo")
}
