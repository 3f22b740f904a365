package enforce

import (
	"cmp"
	"context"
	"net/http"
	"regexp"
	"strings"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/enforce/policy"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/plans"
)

// QuoteInput is a call to price.
type QuoteInput struct {
	Method string `query:"method" doc:"The default is GET."`
	URL    string `query:"url" doc:"A path, or a whole URL. The default is /."`
	Plan   string `query:"plan" doc:"The slug of a plan whose overrides apply."`
}

var (
	quotedMethod = regexp.MustCompile(`^[A-Z][A-Z_-]{0,31}$`)
	quotedURL    = regexp.MustCompile(`^(/|\*$|(?i:https?)://)`)
)

// Quote says which rule and cost a call would get from this node. It spends nothing.
func (e *Enforcer) Quote(ctx context.Context, actor access.Actor, in QuoteInput) (policy.Quote, error) {
	if err := actor.Require(access.Read); err != nil {
		return policy.Quote{}, err
	}
	const longestURL = 8192
	var fields fault.Fields
	method, url := cmp.Or(strings.ToUpper(strings.TrimSpace(in.Method)), http.MethodGet), cmp.Or(strings.TrimSpace(in.URL), "/")
	if fields.Text("url", url, longestURL); !quotedURL.MatchString(url) {
		fields.Add("url", "must start with a slash or with https://, such as /v1/orders/7")
	}
	if !quotedMethod.MatchString(method) {
		fields.Add("method", "must be one HTTP method, such as GET")
	}
	var plan plans.Plan
	if in.Plan != "" {
		var err error
		if plan, err = plans.Find(ctx, e.config.Pool, in.Plan); fault.Is(err, fault.NotFound) {
			fields.Add("plan", "must be the slug of a plan")
		} else if err != nil {
			return policy.Quote{}, err
		}
	}
	if err := fields.Err(); err != nil {
		return policy.Quote{}, err
	}
	return e.policy.Quote(method, url, plan), nil
}
