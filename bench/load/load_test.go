//go:build linux

package load

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var plain = Dialect{
	Ask: func(dst []byte, _ Call) []byte { return append(dst, "GET / HTTP/1.1\r\nHost: test\r\n\r\n"...) },
	Read: func(r Reply) (bool, error) {
		if r.Status >= 500 {
			return false, r.Unexpected()
		}
		return r.Status == http.StatusOK, nil
	},
}

func threeUnits() Call { return Call{Units: 3} }

func call(t *testing.T, shape Shape, handler http.HandlerFunc) (Tally, error) {
	t.Helper()
	server := httptest.NewServer(handler)
	defer server.Close()
	return HTTP(t.Context(), netip.MustParseAddrPort(server.Listener.Addr().String()), plain, threeUnits, shape)
}

func TestHTTPCountsWhatTheServerAnswered(t *testing.T) {
	t.Parallel()
	var seen, refused atomic.Int64
	tally, err := call(t, Shape{Callers: 8, Duration: 300 * time.Millisecond}, func(w http.ResponseWriter, _ *http.Request) {
		switch seen.Add(1) % 4 {
		case 0:
			refused.Add(1)
			w.WriteHeader(http.StatusTooManyRequests)
		case 1:
			w.Header().Set("Connection", "close")
		case 2:
			_, _ = io.WriteString(w, "in")
			_ = http.NewResponseController(w).Flush()
			_, _ = io.WriteString(w, "chunks")
		}
	})
	require.NoError(t, err)
	allowed := seen.Load() - refused.Load()
	require.Positive(t, allowed)
	require.Equal(t, Counts{Allowed: allowed, Refused: refused.Load(), Units: 3 * allowed}, tally.Counts)
}

func TestAPacedRunMakesEveryScheduledCall(t *testing.T) {
	t.Parallel()
	tally, err := call(t, Shape{Callers: 4, Duration: 250 * time.Millisecond, PerSecond: 256}, func(http.ResponseWriter, *http.Request) {})
	require.NoError(t, err)
	require.EqualValues(t, 64, tally.Allowed)
}

func TestAFailureEndsTheRun(t *testing.T) {
	t.Parallel()
	shape := Shape{Callers: 4, Duration: time.Minute}
	_, err := call(t, shape, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	require.ErrorContains(t, err, "502")

	broken := errors.New("broken")
	_, err = InProcess(t.Context(), func(context.Context, Call) (bool, error) { return false, broken }, threeUnits, shape)
	require.ErrorIs(t, err, broken)
}

func TestAReplyIsWholeOnlyAtItsLastByte(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\nok",
		"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n",
	} {
		for n := range len(text) + 1 {
			_, whole, err := parseReply([]byte(text[:n]))
			require.NoError(t, err)
			require.Equal(t, n == len(text), whole, "%q", text[:n])
		}
	}
}
