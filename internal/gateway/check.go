package gateway

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/valyala/fasthttp"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/fault"
)

// authorized reports whether the request has a token that may check and settle,
// and answers it if not.
func (l *Listener) authorized(ctx *fasthttp.RequestCtx) bool {
	err := l.enforcer.Authorize(client.BearerToken(view(ctx.Request.Header.Peek(fasthttp.HeaderAuthorization))))
	if err != nil {
		l.replyFault(ctx, err)
	}
	return err == nil
}

func (l *Listener) check(ctx *fasthttp.RequestCtx) {
	s := l.scratch.Get().(*scratch)
	defer l.scratch.Put(s)
	err := parseCheck(view(ctx.PostBody()), &s.request, &s.cost)
	if err == nil {
		err = l.enforcer.Decide(context.Background(), &s.request, &s.decision)
	}
	if err != nil {
		l.replyFault(ctx, err)
		return
	}
	ctx.SetContentType(jsonContentType)
	ctx.Response.SwapBody(append(s.public().AppendJSON(ctx.Response.SwapBody(nil)[:0]), '\n'))
}

func (l *Listener) settle(ctx *fasthttp.RequestCtx) {
	settlement, err := parseSettle(string(ctx.PostBody()))
	if err == nil {
		err = l.enforcer.Settle(context.Background(), settlement.HoldID, settlement.Cost)
	}
	if err != nil {
		l.replyFault(ctx, err)
		return
	}
	ctx.SetContentType(jsonContentType)
	_ = json.NewEncoder(ctx).Encode(settlement) // A string and a number into memory cannot fail.
}

var (
	checkFields  = []string{"key", "method", "method_override", "path", "cost", "hold_seconds", "idempotency_key"}
	settleFields = []string{"hold_id", "cost"}
)

// parseCheck fills req with views of body. A cost is stored in *cost. The
// enforcer checks what is required, and the ranges.
func parseCheck(body string, req *client.Request, cost *int64) error {
	*req = client.Request{}
	o := object{rest: body, fields: checkFields}
	for o.next() {
		switch o.name {
		case "key":
			req.Key = o.text()
		case "method":
			req.Method = o.text()
		case "method_override":
			req.MethodOverride = o.text()
		case "path":
			req.Path = o.text()
		case "cost":
			*cost, req.Cost = o.integer(), cost
		case "hold_seconds":
			req.HoldSeconds = int(o.integer())
		case "idempotency_key":
			req.IdempotencyKey = o.text()
		}
	}
	return o.err
}

func parseSettle(body string) (client.Settlement, error) {
	var s client.Settlement
	hasCost := false
	o := object{rest: body, fields: settleFields}
	for o.next() {
		switch o.name {
		case "hold_id":
			s.HoldID = o.text()
		case "cost":
			s.Cost, hasCost = o.integer(), true
		}
	}
	if o.err != nil {
		return s, o.err
	}
	var missing fault.Fields
	if s.HoldID == "" {
		missing.Add("hold_id", "is required")
	}
	if !hasCost {
		missing.Add("cost", "is required")
	}
	return s, missing.Err()
}

var errNotJSON = fault.New(http.StatusBadRequest, "The body must be one JSON object, in UTF-8.")
