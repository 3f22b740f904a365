package ways_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
)

// These clients run on real time, and sleep as long as the headers tell them to.
func TestClientsThatObeyTheHeaders(t *testing.T) {
	t.Parallel()
	newSite(t).eachWay(t, func(t *testing.T, e entry) {
		var group together
		defer group.Wait()
		group.run(t, "a stock client retries", func(t *testing.T) { retryThrough(t, e) })
		for _, algorithm := range []string{"sliding", "fixed", "log", "bucket"} {
			for _, paced := range []struct {
				target       string
				limit, calls int
			}{{"/things", 3, 8}, {"/reports/7", 50, 6}} {
				group.run(t, fmt.Sprintf("pacing %d under %s", paced.limit, algorithm), func(t *testing.T) {
					p := e.partner(t, fmt.Sprintf(`"limits":[{"name":"short","limit":%d,"window_seconds":2,"algorithm":%q}]`, paced.limit, algorithm))
					for range paced.calls {
						if r := p.get(paced.target).allowed(); r.number(client.HeaderRemaining) < r.number(client.HeaderCost) {
							reset := r.number(client.HeaderReset)
							require.LessOrEqual(t, reset, int64(4), "no wait is longer than two windows")
							time.Sleep(time.Duration(reset) * time.Second)
						}
					}
				})
			}
		}
	})
}

func retryThrough(t *testing.T, e entry) {
	p := e.partner(t, `"limits":[{"name":"short","limit":1,"window_seconds":2,"algorithm":"log"}]`)
	// With one retry, and next to no backoff of its own, only Retry-After gets it through.
	retrying := retryablehttp.NewClient()
	retrying.Logger, retrying.RetryMax = nil, 1
	retrying.RetryWaitMin, retrying.RetryWaitMax = time.Millisecond, time.Millisecond
	var allowed, refused int64
	retrying.ResponseLogHook = func(_ retryablehttp.Logger, response *http.Response) {
		if response.StatusCode == http.StatusTooManyRequests {
			refused++
		}
	}
	for ctx := patiently(t); refused < 2; allowed++ {
		request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, p.url+"/things", nil)
		require.NoError(t, err)
		request.Header.Set("X-API-Key", p.key.Secret)
		response, err := retrying.Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Equal(t, http.StatusOK, response.StatusCode)
	}
	p.billed(allowed, allowed, refused)
}
