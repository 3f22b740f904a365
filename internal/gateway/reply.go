package gateway

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"

	"github.com/valyala/fasthttp"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/gateway/local"
)

const jsonContentType = "application/json"

func replyOK(ctx *fasthttp.RequestCtx) {
	ctx.SetContentType(jsonContentType)
	ctx.SetBodyString(`{"status":"ok"}` + "\n")
}

func replyProblem(ctx *fasthttp.RequestCtx, status int, detail string) {
	replyError(ctx, &client.Error{Status: status, Detail: detail})
}

func replyError(ctx *fasthttp.RequestCtx, problem *client.Error) {
	ctx.SetStatusCode(problem.Status)
	ctx.SetContentType(client.ProblemContentType)
	ctx.ResetBody()
	_ = json.NewEncoder(ctx).Encode(problem) // Strings and numbers into memory cannot fail.
}

// replyFault answers with what may be shown of err.
func (l *Listener) replyFault(ctx *fasthttp.RequestCtx, err error) {
	shown := fault.From(err)
	if shown.Code == fault.Internal {
		l.logger.Error("a request to the enforcement listener failed", "error", err)
	}
	if shown.Code == fault.Unauthenticated {
		ctx.Response.Header.Set(client.HeaderAuthenticate, "Bearer")
	}
	replyError(ctx, local.Problem(shown))
}

// isGet reports whether the method is GET or HEAD, and answers 405 if not.
func isGet(ctx *fasthttp.RequestCtx) bool {
	return ctx.IsGet() || ctx.IsHead() || wrongMethod(ctx, "GET, HEAD")
}

// isPost reports whether the method is POST, and answers 405 if not.
func isPost(ctx *fasthttp.RequestCtx) bool { return ctx.IsPost() || wrongMethod(ctx, "POST") }

func wrongMethod(ctx *fasthttp.RequestCtx, allow string) bool {
	ctx.Response.Header.Set("Allow", allow)
	replyProblem(ctx, http.StatusMethodNotAllowed, "This path takes only "+allow+".")
	return false
}

// rejectUnreadable answers a request that fasthttp could not read. The error's
// own text may quote the request, so it is not shown.
func rejectUnreadable(ctx *fasthttp.RequestCtx, err error) {
	_, longHeader := errors.AsType[*fasthttp.ErrSmallBuffer](err)
	switch {
	case longHeader:
		replyProblem(ctx, http.StatusRequestHeaderFieldsTooLarge,
			fmt.Sprintf("The request line and headers must be under %d KB together.", maxHeaderBytes>>10))
	case errors.Is(err, fasthttp.ErrBodyTooLarge):
		replyProblem(ctx, http.StatusRequestEntityTooLarge,
			fmt.Sprintf("The body must be at most %d KB.", client.MaxBodyBytes>>10))
	case errors.Is(err, os.ErrDeadlineExceeded):
		replyProblem(ctx, http.StatusRequestTimeout,
			fmt.Sprintf("The request must arrive within %v.", slowClientTimeout))
	default:
		replyProblem(ctx, http.StatusBadRequest, "The request is not valid HTTP/1.1.")
	}
}
