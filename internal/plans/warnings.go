package plans

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/endpoints"
)

// namedInMessage is how many endpoints or accounts a message lists.
const namedInMessage = 5

// Warning says that a rate limit of a plan can never admit some calls.
type Warning struct {
	Plan    string `json:"plan"`
	Limit   string `json:"limit"`
	Message string `json:"message"`
}

// Warnings returns a warning for each rate limit that is too small for the cost
// of some call. Without a burst grant, such calls get cost_exceeds_limit.
func Warnings(plan Plan, catalog endpoints.Catalog) []Warning {
	warnings, overrides := []Warning{}, byEndpoint(plan.Overrides)
	for _, limit := range plan.Limits {
		if limit.Shadow {
			continue
		}
		var dear []string
		// A call of cost 0 counts as 1 against rate limits.
		consider := func(name func() string, cost int64) {
			if max(cost, 1) > limit.AtOnce() {
				dear = append(dear, fmt.Sprintf("%s (cost %s)", name(), humanize.Comma(cost)))
			}
		}
		consider(func() string { return "calls that match no endpoint" }, catalog.DefaultCost)
		for i := range catalog.Endpoints {
			endpoint := &catalog.Endpoints[i]
			switch override := overrides[endpoint.ID]; {
			case endpoint.Public, override.Blocked:
			case override.Cost != nil:
				consider(endpoint.Name, *override.Cost)
			default:
				consider(endpoint.Name, endpoint.Cost)
			}
		}
		if len(dear) > 0 {
			warnings = append(warnings, Warning{Plan: plan.Slug, Limit: limit.Name, Message: fmt.Sprintf(
				"On the %s plan, the %s limit admits at most %s at once, so it will always refuse %s. Raise the limit or lower the cost.",
				plan.Name, limit.Name, humanize.Comma(limit.AtOnce()), listSome(dear))})
		}
	}
	return warnings
}

// Warnings returns the warnings of every plan that is not archived. Call it
// after saving endpoint costs.
func (s *Service) Warnings(ctx context.Context, actor access.Actor) ([]Warning, error) {
	if err := actor.Require(access.Read); err != nil {
		return nil, err
	}
	catalog, err := endpoints.LoadCatalog(ctx, s.store.DB(ctx))
	if err != nil {
		return nil, err
	}
	plans, err := Load(ctx, s.store.DB(ctx), nil)
	if err != nil {
		return nil, err
	}
	warnings := []Warning{}
	for _, plan := range plans {
		if !plan.Archived {
			warnings = append(warnings, Warnings(plan, catalog)...)
		}
	}
	return warnings, nil
}

func listSome(names []string) string {
	if len(names) > namedInMessage {
		return strings.Join(names[:namedInMessage], ", ") + " and others"
	}
	return strings.Join(names, ", ")
}
