package app

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

const (
	healthTimeout = 3 * time.Second
	longestReason = 500
)

// CheckHealth returns nil if the node at a listening address is ready.
func CheckHealth(ctx context.Context, node Enforcement) error {
	address := strings.TrimSpace(node.CheckListen)
	if err := checkAddress("check-listen", address); err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, localURL(address)+"/readyz", nil)
	if err != nil {
		return wrong("check-listen", "%w", err)
	}
	// Unlike the default transport, this one ignores HTTP_PROXY.
	direct := http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: healthTimeout}
	response, err := direct.Do(request)
	if err != nil {
		return fmt.Errorf("no node answers: %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		reason, _ := io.ReadAll(io.LimitReader(response.Body, longestReason)) // The status says enough without it.
		return fmt.Errorf("the node is not ready: %s: %s", response.Status, strings.TrimSpace(string(reason)))
	}
	return nil
}
