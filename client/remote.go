package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// MaxBodyBytes is the most that /v1/check and /v1/settle take.
const MaxBodyBytes = 128 << 10

const (
	// idleConnections is above the number of checks that a busy service has in
	// flight, so that none of them has to dial.
	idleConnections = 1024
	// idleTimeout is far below the node's, so that the node never closes a
	// connection just as a check is sent on it.
	idleTimeout = 50 * time.Second
	// requestTimeout ends a call whose context has no deadline.
	requestTimeout = 10 * time.Second
)

// Config says which Headroom node to ask.
type Config struct {
	// URL is the enforcement listener, such as "http://127.0.0.1:8081".
	URL string
	// Token is an API token with the service or admin role.
	Token string
	// Transport, if set, replaces the default: up to 1,024 kept-alive
	// connections, straight to the node. It must not repeat requests.
	Transport http.RoundTripper
}

// Remote is a [Checker] that asks a Headroom node over HTTP. It is safe for
// concurrent use.
//
// It sends a request again only where that cannot charge twice: when a
// kept-alive connection broke under a settlement, or under a check that has an
// IdempotencyKey.
type Remote struct {
	checkURL, settleURL string
	authorization       string
	http                *http.Client
}

// New returns a Checker for the node at cfg.URL. It does not connect yet.
func New(cfg Config) (*Remote, error) {
	base, err := url.Parse(strings.TrimSpace(cfg.URL))
	if err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https") {
		return nil, errors.New("headroom: URL must be the address of the enforcement listener, such as http://127.0.0.1:8081")
	}
	token := strings.TrimSpace(cfg.Token)
	if token == "" {
		return nil, errors.New("headroom: Token is required; make one with `headroom token create --name NAME --role service`")
	}
	if cfg.Transport == nil {
		cfg.Transport = &http.Transport{
			MaxIdleConnsPerHost: idleConnections,
			IdleConnTimeout:     idleTimeout,
			DisableCompression:  true,
		}
	}
	return &Remote{
		checkURL:      base.JoinPath("v1/check").String(),
		settleURL:     base.JoinPath("v1/settle").String(),
		authorization: "Bearer " + token,
		http: &http.Client{
			Transport: cfg.Transport,
			// Keys go to the configured address and nowhere else.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// Check implements [Checker]. After an error other than an [*Error], the call
// may or may not have been charged; with an IdempotencyKey it is safe to repeat.
func (r *Remote) Check(ctx context.Context, req Request) (Decision, error) {
	body, err := json.Marshal(req)
	if err != nil {
		return Decision{}, err
	}
	reply, err := r.post(ctx, r.checkURL, body, req.IdempotencyKey != "")
	if err != nil {
		return Decision{}, err
	}
	var d Decision
	if err := json.Unmarshal(reply, &d); err != nil || d.Status == 0 {
		return Decision{}, errors.New("headroom: the reply is no decision; is URL the enforcement listener?")
	}
	return d, nil
}

// Settlement is the body of /v1/settle, and of its reply.
type Settlement struct {
	HoldID string `json:"hold_id"`
	Cost   int64  `json:"cost"`
}

// Settle implements [Checker]. It is safe to repeat with the same cost.
func (r *Remote) Settle(ctx context.Context, holdID string, cost int64) error {
	body, err := json.Marshal(Settlement{HoldID: holdID, Cost: cost})
	if err != nil {
		return err
	}
	_, err = r.post(ctx, r.settleURL, body, true)
	return err
}

// Close closes the connections that are not in use.
func (r *Remote) Close() { r.http.CloseIdleConnections() }

func (r *Remote) post(ctx context.Context, address string, body []byte, repeatable bool) ([]byte, error) {
	// The node would hang up on such a body, which would look like an outage.
	if len(body) > MaxBodyBytes {
		return nil, &Error{
			Status: http.StatusRequestEntityTooLarge,
			Detail: fmt.Sprintf("The key, method and path must be under %d KB together.", MaxBodyBytes>>10),
		}
	}
	if _, bounded := ctx.Deadline(); !bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, requestTimeout)
		defer cancel()
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, fmt.Errorf("headroom: %w", err)
	}
	req.Header.Set("Authorization", r.authorization)
	req.Header.Set("Content-Type", "application/json")
	if repeatable {
		// net/http takes this as leave to resend, and does not send the empty field.
		req.Header["Idempotency-Key"] = nil
	}
	resp, err := r.http.Do(req)
	if err != nil {
		return nil, fmt.Errorf("headroom: %w", err)
	}
	defer func() { _ = resp.Body.Close() }()
	reply, err := io.ReadAll(io.LimitReader(resp.Body, MaxBodyBytes))
	if err != nil {
		return nil, fmt.Errorf("headroom: reading the reply: %w", err)
	}
	if resp.StatusCode == http.StatusOK {
		return reply, nil
	}
	var failure Error
	if err := json.Unmarshal(reply, &failure); err != nil || failure.Detail == "" {
		// Not Headroom's own answer, so it says nothing of the request.
		return nil, fmt.Errorf("headroom: unexpected reply %s; is URL the enforcement listener?", resp.Status)
	}
	failure.Status = resp.StatusCode
	return nil, &failure
}
