package gateway

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
)

func (p *proxied) open(ctx context.Context, method string, body io.Reader) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, "http://"+p.front+"/reports/7?api_key="+p.Key, body)
	require.NoError(p.t, err)
	return p.upstream.Client().Do(req)
}

func TestProxyPassesWebSockets(t *testing.T) {
	t.Parallel()
	p := newProxied(t, "", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(client.HeaderRemaining, "the upstream's own")
		w.Header().Set(HeaderRealCost, "7")
		conn, err := websocket.Accept(w, r, nil)
		if !assert.NoError(t, err) {
			return
		}
		stream := websocket.NetConn(r.Context(), conn, websocket.MessageText)
		defer stream.Close()
		_, _ = io.Copy(stream, stream)
	})
	conn, resp, err := websocket.Dial(t.Context(), "ws://"+p.front+"/reports/7?api_key="+p.Key, nil) //nolint:bodyclose // Dial owns it.
	require.NoError(t, err)
	defer func() { _ = conn.CloseNow() }()
	assert.Equal(t, []string{"980"}, resp.Header.Values(client.HeaderRemaining))
	assert.NotContains(t, resp.Header, HeaderRealCost)
	for _, message := range []string{"one", "two"} {
		require.NoError(t, conn.Write(t.Context(), websocket.MessageText, []byte(message)))
		_, echoed, err := conn.Read(t.Context())
		require.NoError(t, err)
		assert.Equal(t, message, string(echoed))
	}

	require.NoError(t, p.proxy.Shutdown(t.Context()))
	_, _, err = conn.Read(t.Context())
	assert.Error(t, err)
	assert.EqualValues(t, 7, p.billed())
}

func TestProxyTellsTheUpstreamWhichHostWasCalled(t *testing.T) {
	t.Parallel()
	p := newProxied(t, "", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.Host+" "+r.Header.Get("X-Forwarded-Host"))
	})
	assert.Equal(t, p.upstream.Listener.Addr().String()+" api.example", p.call("GET /a").body)
}

func endlessEvents(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = io.WriteString(w, "data: first\n\n")
	_ = http.NewResponseController(w).Flush()
	<-r.Context().Done()
}

func TestEventsArriveAtOnceAndAreChargedHoweverTheyEnd(t *testing.T) {
	t.Parallel()
	p := newProxied(t, "", endlessEvents)
	subscribe := func() io.ReadCloser {
		resp, err := p.open(t.Context(), http.MethodGet, nil)
		require.NoError(t, err)
		line, err := bufio.NewReader(resp.Body).ReadString('\n')
		require.NoError(t, err)
		assert.Equal(t, "data: first\n", line)
		return resp.Body
	}
	require.NoError(t, subscribe().Close())
	assert.EqualValues(t, 20, p.billed(), "the caller hung up")

	events := subscribe()
	defer events.Close()
	expired, cancel := context.WithCancel(t.Context())
	cancel()
	require.NoError(t, p.proxy.Shutdown(expired))
	_, err := io.ReadAll(events)
	assert.Error(t, err)
	assert.EqualValues(t, 40, p.billed(), "the proxy shut down")
}

func TestHangingUpBeforeTheReplyIsNotFree(t *testing.T) {
	t.Parallel()
	ctx, hangUp := context.WithCancel(t.Context())
	p := newProxied(t, "", func(_ http.ResponseWriter, r *http.Request) {
		hangUp()
		<-r.Context().Done()
	})
	_, err := p.open(ctx, http.MethodGet, nil) //nolint:bodyclose // There is no reply.
	require.ErrorIs(t, err, context.Canceled)
	assert.EqualValues(t, 20, p.billed())
}

func TestAReplyThatTheUpstreamBreaksOffIsFree(t *testing.T) {
	t.Parallel()
	p := newProxied(t, "", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "half")
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	})
	resp, err := p.open(t.Context(), http.MethodGet, nil)
	require.NoError(t, err)
	defer resp.Body.Close()
	_, err = io.ReadAll(resp.Body)
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
	assert.Zero(t, p.billed())
}

func TestProxyStreamsBothWaysAtOnce(t *testing.T) {
	t.Parallel()
	p := newProxied(t, "", func(w http.ResponseWriter, r *http.Request) {
		controller := http.NewResponseController(w)
		assert.NoError(t, controller.EnableFullDuplex())
		assert.NoError(t, controller.Flush())
		for lines := bufio.NewScanner(r.Body); lines.Scan(); {
			_, _ = io.WriteString(w, lines.Text()+"\n")
			assert.NoError(t, controller.Flush())
		}
	})
	body, uploading := io.Pipe()
	resp, err := p.open(t.Context(), http.MethodPost, body)
	require.NoError(t, err)
	defer resp.Body.Close()
	echoes := bufio.NewReader(resp.Body)
	for _, line := range []string{"one\n", "two\n"} {
		_, err := io.WriteString(uploading, line)
		require.NoError(t, err)
		echoed, err := echoes.ReadString('\n')
		require.NoError(t, err)
		assert.Equal(t, line, echoed)
	}
	require.NoError(t, uploading.Close())
	_, err = io.ReadAll(echoes)
	require.NoError(t, err)
	assert.EqualValues(t, 1, p.billed())
}

func TestAnOrdinaryUploadKeepsItsConnection(t *testing.T) {
	t.Parallel()
	p := newProxied(t, "", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = w.Write(body)
	})
	r := send(t, p.front, "POST /a?api_key="+p.Key, "abc", "Content-Length: 3")
	assert.Equal(t, "abc", r.body)
	assert.False(t, r.closes)
}
