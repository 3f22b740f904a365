package gateway

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/access"
)

func (n *node) post(path, token, body string) reply {
	n.t.Helper()
	return send(n.t, n.address, "POST "+path, body, "authorization: Bearer "+token, "Content-Length: "+strconv.Itoa(len(body)))
}

func (n *node) remote() *client.Remote {
	remote, err := client.New(client.Config{URL: "http://" + n.address, Token: n.token})
	require.NoError(n.t, err)
	n.t.Cleanup(remote.Close)
	return remote
}

func TestCheckAndSettleNeedAToken(t *testing.T) {
	t.Parallel()
	n := newNode(t, 50)
	body := `{"key":"` + n.Key + `","method":"GET","path":"/reports/7"}`
	for token, want := range map[string]int{"": 401, n.Key: 401, n.newToken(access.Viewer): 403} {
		for _, path := range []string{pathCheck, pathSettle} {
			r := n.post(path, token, body)
			assert.Equal(t, want, r.status)
			assert.Equal(t, want == 401, r.header.Get(client.HeaderAuthenticate) == "Bearer")
		}
	}
	r := n.post(pathCheck, n.newToken(access.Admin), body)
	assert.Equal(t, "application/json", r.header.Get("Content-Type"))
	assert.Contains(t, r.body, `{"allowed":true,"status":200,"reason":null,"account":"acme","cost":20,"retry_after":null,"hold_id":null,"headers":{`)
	assert.Contains(t, r.body, `"X-RateLimit-Remaining":"30"`)
	assert.EqualValues(t, 20, n.billed())
}

func TestBadJSONNamesTheFieldAndChargesNothing(t *testing.T) {
	t.Parallel()
	n := newNode(t, 50)
	good := `{"key":"` + n.Key + `","method":"GET","path":"/a"`
	for _, c := range []struct{ path, body, field string }{
		{pathCheck, good + `,"costs":1}`, "costs"},
		{pathCheck, good + `,"Cost":1}`, "Cost"},
		{pathCheck, good + `,"path":"/health"}`, "path"},
		{pathCheck, good + `,"cost":"1"}`, "cost"},
		{pathCheck, good + `,"cost":1.5}`, "cost"},
		{pathCheck, good + `,"cost":-1}`, "cost"},
		{pathCheck, good + `,"cost":1000000000001}`, "cost"},
		{pathCheck, good + `,"cost":99999999999999999999}`, "cost"},
		{pathCheck, good + `,"cost":` + strings.Repeat("[", 50_000), "cost"},
		{pathCheck, good + `,"hold_seconds":3601}`, "hold_seconds"},
		{pathCheck, good + `,"hold_seconds":-1}`, "hold_seconds"},
		{pathCheck, good + `,"idempotency_key":7}`, "idempotency_key"},
		{pathCheck, `{"key":["` + n.Key + `"]}`, "key"},
		{pathCheck, `{"key":"` + n.Key + `","path":"/a"}`, "method"},
		{pathCheck, `{"key":"` + n.Key + `","method":"GET","path":null}`, "path"},
		{pathSettle, `{"hold_id":"a"}`, "cost"},
		{pathSettle, `{"cost":1}`, "hold_id"},
		{pathSettle, `{"hold_id":"made up","cost":1}`, "hold_id"},
		{pathCheck, ``, ""},
		{pathCheck, `[]`, ""},
		{pathCheck, good, ""},
		{pathCheck, good + `,}`, ""},
		{pathCheck, good + `}{}`, ""},
		{pathCheck, good + `,"idempotency_key":"` + "\xff" + `"}`, ""},
	} {
		r := n.post(c.path, n.token, c.body)
		assert.NotContains(t, r.raw, n.Key)
		var problem client.Error
		require.NoError(t, json.Unmarshal([]byte(r.body), &problem))
		if c.field == "" {
			assert.Equal(t, 400, r.status, c.body)
		} else if assert.Equal(t, 422, r.status, "%.120s", c.body) && assert.Len(t, problem.Fields, 1) {
			assert.Equal(t, c.field, problem.Fields[0].Field)
		}
	}
	assert.Zero(t, n.billed())
}

func FuzzParseCheckAgreesWithTheStandardLibrary(f *testing.F) {
	for _, seed := range []string{
		`{"key":"k","method":"GET","path":"/a","cost":0,"hold_seconds":60,"idempotency_key":"i"}`,
		" {\n\"p\\u0061th\" :\t\"\\/\\ud83d\\ude00\\\"\\\\\" , \"method\":\"é\", \"cost\" : null }\r\n",
		`{"method":"G","path":"/","cost":-0}`, `{"method":"G","path":"/","cost":01}`, `{"method":"G","path":"/","cost":+1}`,
		`{"method":"G","path":"/\x"}`, `{"method":"G" "path":"/"}`, `{"method":"G","path":"/\`, `{"cost":}`, `{"key":nullx}`, `{,}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		var got, want client.Request
		err, standardErr := parseCheck(body, &got, new(int64)), json.Unmarshal([]byte(body), &want)
		if err == nil {
			require.NoError(t, standardErr)
			require.Equal(t, want, got)
		}
		if standardErr == nil {
			tidy, err := json.MarshalIndent(want, "", " ")
			require.NoError(t, err)
			require.NoError(t, parseCheck(string(tidy), &got, new(int64)))
			require.Equal(t, want, got)
		}
	})
}

func TestTheRemoteChecker(t *testing.T) {
	t.Parallel()
	n := newNode(t, 1000)
	remote, ctx := n.remote(), t.Context()

	req := client.Request{Key: n.Key, Method: "GET", Path: "/a", Cost: new(int64(40)), HoldSeconds: 60, IdempotencyKey: "once"}
	d, err := remote.Check(ctx, req)
	require.NoError(t, err)
	assert.Equal(t, "960", d.Headers.Get(client.HeaderRemaining))
	_, err = remote.Check(ctx, req)
	require.NoError(t, err)
	req.Path = "/b"
	_, err = remote.Check(ctx, req)
	assert.ErrorIs(t, err, client.ErrConflict)

	assert.NoError(t, remote.Settle(ctx, d.HoldID, 25))
	assert.NoError(t, remote.Settle(ctx, d.HoldID, 25))
	assert.ErrorIs(t, remote.Settle(ctx, d.HoldID, 26), client.ErrConflict)
	assert.ErrorIs(t, remote.Settle(ctx, d.HoldID, -1), client.ErrInvalid)

	req.IdempotencyKey = ""
	d, err = remote.Check(ctx, req)
	require.NoError(t, err)
	n.clock.Advance(2 * time.Minute)
	assert.ErrorIs(t, remote.Settle(ctx, d.HoldID, 1), client.ErrHoldEnded)
	assert.EqualValues(t, 25+40, n.billed())

	d, err = remote.Check(ctx, client.Request{Method: "GET", Path: "/a"})
	require.NoError(t, err)
	assert.Equal(t, client.KeyMissing, d.Reason)
	assert.Equal(t, 401, d.Status)
}

func TestTheMiddlewareOverHTTPAdmitsExactlyTheLimit(t *testing.T) {
	t.Parallel()
	n := newNode(t, 100)
	var settling, callers sync.WaitGroup
	var served atomic.Int64
	handler := client.Middleware(n.remote(), client.Options{Settling: &settling, Timeout: time.Minute})(
		http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			served.Add(1)
			client.SetCost(r.Context(), 3)
		}))
	for range 30 {
		callers.Go(func() {
			for range 10 {
				r, w := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/a", nil), httptest.NewRecorder()
				r.Header.Set("X-API-Key", n.Key)
				handler.ServeHTTP(w, r)
				if w.Code != http.StatusOK {
					assertRefusal(t, "", client.RateLimited, reply{status: w.Code, header: w.Header(), body: w.Body.String()})
				}
			}
		})
	}
	callers.Wait()
	settling.Wait()
	assert.EqualValues(t, 100, served.Load())
	assert.EqualValues(t, 300, n.billed())
}
