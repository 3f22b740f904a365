package gateway

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/headroom/headroom/client"
)

// HeaderStatus is the status that a refusal on nginx's path stands for.
const HeaderStatus = "X-Headroom-Status"

// relay is how one kind of gateway asks. Each reads its own pair of headers and
// no other, because each passes the others' through from its client.
type relay struct {
	methodHeader, targetHeader string
	refuse                     refuser
}

// refuser finishes the reply to a refused call.
type refuser func(ctx *fasthttp.RequestCtx, d client.Decision)

var (
	forwardAuth = relay{"X-Forwarded-Method", "X-Forwarded-Uri", refuseWithProblem}
	nginxAuth   = relay{"X-Original-Method", "X-Original-URI", refuseForNginx}
)

func (l *Listener) authRelayed(ctx *fasthttp.RequestCtx, via *relay) {
	method, methodFault := soleHeader(ctx, via.methodHeader)
	target, targetFault := soleHeader(ctx, via.targetHeader)
	if methodFault == "" && strings.ContainsAny(method, ", \t") {
		methodFault = "must be one method, such as GET"
	}
	if methodFault == "" && targetFault == "" {
		l.decide(ctx, method, target, via.refuse)
		return
	}
	problem := client.Error{Status: http.StatusBadRequest, Detail: "The gateway must send the route of the call."}
	for _, field := range []client.FieldError{
		{Field: via.methodHeader, Message: methodFault},
		{Field: via.targetHeader, Message: targetFault},
	} {
		if field.Message != "" {
			problem.Detail += " " + field.Field + " " + field.Message + "."
			problem.Fields = append(problem.Fields, field)
		}
	}
	replyError(ctx, &problem)
}

// soleHeader returns a header's value, or what is wrong with it. Of two values,
// either could be the client's own.
func soleHeader(ctx *fasthttp.RequestCtx, name string) (value, fault string) {
	switch values := ctx.Request.Header.PeekAll(name); {
	case len(values) > 1:
		return "", "was sent more than once; the gateway must replace its client's copy"
	case len(values) == 0 || len(values[0]) == 0:
		return "", "is missing"
	default:
		return view(values[0]), ""
	}
}

func (l *Listener) authEnvoy(ctx *fasthttp.RequestCtx, target string) {
	if !strings.HasPrefix(target, "/") {
		target = "/" + target
	}
	l.decide(ctx, view(ctx.Method()), target, refuseWithProblem)
}

func (l *Listener) ping(ctx *fasthttp.RequestCtx, target string) {
	if l.decide(ctx, view(ctx.Method()), target, refuseWithProblem) {
		replyOK(ctx)
	}
}

// decide reports whether the call is allowed. If it is not, the reply is complete.
func (l *Listener) decide(ctx *fasthttp.RequestCtx, method, target string, refuse refuser) bool {
	s := l.scratch.Get().(*scratch)
	defer l.scratch.Put(s)
	path, _, _ := strings.Cut(target, "?")
	s.request = client.Request{Key: l.key(ctx, target), Method: method, Path: path}
	s.request.MethodOverride = client.MethodOverride(method, func(name string) string { return view(ctx.Request.Header.Peek(name)) })
	// ctx itself ends when a shutdown begins; a decision under way must finish.
	if err := l.enforcer.Decide(context.Background(), &s.request, &s.decision); err != nil {
		l.replyFault(ctx, err)
		return false
	}
	return s.answer(ctx, refuse)
}

// answer puts the decision's headers on the reply, and its refusal if it is one.
func (s *scratch) answer(ctx *fasthttp.RequestCtx, refuse refuser) (allowed bool) {
	d := s.public()
	for name, value := range d.Headers.All() {
		ctx.Response.Header.Add(name, value)
	}
	if !d.Allowed {
		refuse(ctx, d)
	}
	return d.Allowed
}

// public returns the decision, with headers that last until the next.
func (s *scratch) public() client.Decision {
	s.buffer = s.decision.AppendHeaders(s.buffer[:0])
	return s.decision.With(client.Headers(view(s.buffer)))
}

func (l *Listener) key(ctx *fasthttp.RequestCtx, target string) string {
	return l.keys.Find(func(name string) string { return view(ctx.Request.Header.Peek(name)) }, target)
}

func refuseWithProblem(ctx *fasthttp.RequestCtx, d client.Decision) {
	ctx.SetStatusCode(d.Reason.Status())
	ctx.SetContentType(client.ProblemContentType)
	ctx.Response.SwapBody(d.AppendProblem(ctx.Response.SwapBody(nil)[:0]))
}

// refuseForNginx answers as auth_request needs: it knows no 429, and a body
// makes it close the connection.
func refuseForNginx(ctx *fasthttp.RequestCtx, d client.Decision) {
	status := d.Reason.Status()
	ctx.Response.Header.AddBytesV(HeaderStatus, statusDigits[status])
	if status == http.StatusTooManyRequests {
		status = http.StatusForbidden
	}
	ctx.SetStatusCode(status)
}

var statusDigits = map[int][]byte{
	http.StatusUnauthorized:       []byte("401"),
	http.StatusForbidden:          []byte("403"),
	http.StatusTooManyRequests:    []byte("429"),
	http.StatusServiceUnavailable: []byte("503"),
}

func (l *Listener) usage(ctx *fasthttp.RequestCtx, target string) {
	var s scratch
	usage := l.enforcer.Usage(context.Background(), l.key(ctx, target), &s.decision)
	ctx.Response.Header.Set("Cache-Control", "no-store")
	if !s.answer(ctx, refuseWithProblem) {
		return
	}
	ctx.SetContentType(jsonContentType)
	if err := json.NewEncoder(ctx).Encode(usage); err != nil {
		l.replyFault(ctx, err)
	}
}
