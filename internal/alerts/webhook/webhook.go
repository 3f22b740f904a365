// Package webhook posts Standard Webhooks to URLs that strangers chose. It
// reaches only public addresses and those of an allow-list, uses no proxy,
// follows no redirect, and reads nothing of a reply but its status.
package webhook

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const timeout = 15 * time.Second

// NewSecret returns a signing secret in the standard's form.
func NewSecret() string {
	key := make([]byte, 32)
	rand.Read(key)
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}

// Sender posts messages.
type Sender struct{ transport *http.Transport }

// NewSender returns a Sender.
func NewSender(allowed AllowList) *Sender {
	return newSender(guard{allowed: allowed, lookUp: net.DefaultResolver.LookupNetIP, dial: (&net.Dialer{Timeout: dialTimeout}).DialContext})
}

func newSender(g guard) *Sender {
	return &Sender{&http.Transport{
		DialContext: g.dialContext, DisableKeepAlives: true, DisableCompression: true,
		TLSHandshakeTimeout: timeout, MaxResponseHeaderBytes: 64 << 10,
	}}
}

// Message is one event for one receiver.
type Message struct {
	URL string
	// ID is the same at every attempt.
	ID   string
	Body []byte
	// Secrets each give a signature.
	Secrets []string
}

// Reply is what a receiver answered.
type Reply struct {
	Status int
	// Public is false for a receiver that only the allow-list admits.
	Public bool
}

// Send makes one attempt. Its error does not quote the URL, whose path may be a secret.
func (s *Sender) Send(ctx context.Context, m Message) (reply Reply, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) {
		peer, _ := netip.ParseAddrPort(info.Conn.RemoteAddr().String()) // No address is not a public one.
		reply.Public = isPublic(peer.Addr())
	}})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, m.URL, bytes.NewReader(m.Body))
	if invalid, ok := errors.AsType[*url.Error](err); ok {
		return reply, invalid.Err
	} else if err != nil {
		return reply, err
	}
	// The receiver compares this with its own clock.
	now := time.Now()
	signatures := make([]string, len(m.Secrets))
	for i, secret := range m.Secrets {
		signer, err := standardwebhooks.NewWebhook(secret)
		if err != nil {
			return reply, err
		}
		if signatures[i], err = signer.Sign(m.ID, now, m.Body); err != nil {
			return reply, err
		}
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Headroom")
	request.Header.Set(standardwebhooks.HeaderWebhookID, m.ID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	// A transport, unlike a client, follows no redirect.
	response, err := s.transport.RoundTrip(request)
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	reply.Status = response.StatusCode
	return reply, nil
}
