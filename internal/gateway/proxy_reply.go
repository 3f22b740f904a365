package gateway

import (
	"context"
	"io"
	"maps"
	"net/http"
	"strconv"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/fault"
)

// HeaderRealCost is where an upstream reports the real cost of a call, as a
// header or a trailer.
const HeaderRealCost = "X-Headroom-Cost"

// statusClientGone is nginx's status for a caller that hung up. It is no 5xx,
// so hanging up does not make the upstream's work free.
const statusClientGone = 499

// readReply takes the real cost from the upstream's reply, and removes the
// headers that are Headroom's to send.
func (p *Proxy) readReply(res *http.Response) error {
	ctx := res.Request.Context()
	p.takeCost(ctx, res.Header)
	decision, _ := client.FromContext(ctx)
	for name := range decision.Headers.All() {
		res.Header.Del(name)
	}
	if res.StatusCode != http.StatusSwitchingProtocols {
		dropReserved(res.Trailer)
		res.Body = &trailedBody{ReadCloser: res.Body, proxy: p, response: res}
	}
	return nil
}

func (p *Proxy) takeCost(ctx context.Context, fields http.Header) {
	if values := fields[HeaderRealCost]; len(values) > 0 {
		cost, err := strconv.ParseInt(values[0], 10, 64)
		if err == nil && len(values) == 1 && cost >= 0 && cost <= fault.MaxUnits {
			client.SetCost(ctx, cost)
		} else {
			p.logBadCost.Do(func() {
				p.logger.WarnContext(ctx, "the upstream's "+HeaderRealCost+" is not one whole number from 0 to 10^12, so the estimate stands")
			})
		}
	}
	dropReserved(fields)
}

func dropReserved(fields http.Header) {
	maps.DeleteFunc(fields, func(name string, _ []string) bool { return client.IsReserved(name) })
}

// trailedBody looks at the trailers on Close, which ReverseProxy calls just
// before it passes them on.
type trailedBody struct {
	io.ReadCloser
	proxy    *Proxy
	response *http.Response
}

func (b *trailedBody) Close() error {
	err := b.ReadCloser.Close()
	b.proxy.takeCost(b.response.Request.Context(), b.response.Trailer)
	return err
}

func (p *Proxy) upstreamFailed(w http.ResponseWriter, r *http.Request, err error) {
	if r.Context().Err() != nil {
		w.WriteHeader(statusClientGone)
		return
	}
	// A transport's errors name the upstream's address, but not the URL.
	p.logFailure.Do(func() { p.logger.ErrorContext(r.Context(), "the upstream did not answer", "error", err) })
	problem := client.Error{Status: http.StatusBadGateway, Detail: "The API did not answer. This call was not charged to the quota."}
	problem.ServeHTTP(w, r)
}

// proxyWriter corrects what ReverseProxy and net/http would send.
type proxyWriter struct {
	http.ResponseWriter
	// upload is nil if the request has no body.
	upload *upload
}

func (w *proxyWriter) WriteHeader(status int) {
	header := w.Header()
	if status < http.StatusOK {
		// These replies do not pass through readReply.
		dropReserved(header)
		w.ResponseWriter.WriteHeader(status)
		return
	}
	if _, given := header["Content-Type"]; !given {
		header["Content-Type"] = nil // Or net/http would guess one.
	}
	// In full duplex, net/http cannot go on to another request after a body that
	// was left unread.
	if w.upload != nil && !w.upload.complete.Load() {
		header.Set("Connection", "close")
	}
	w.ResponseWriter.WriteHeader(status)
}

// Unwrap lets ReverseProxy flush and hijack.
func (w *proxyWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
