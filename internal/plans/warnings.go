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

// Warning says that a limit of a plan will not do what was probably meant.
type Warning struct {
	Plan    string `json:"plan"`
	Limit   string `json:"limit"`
	Message string `json:"message"`
}

// Charge is what a call to one endpoint costs on a plan.
type Charge struct {
	// Endpoint is zero for calls that match none.
	Endpoint endpoints.Endpoint
	Cost     int64
	Blocked  bool
}

// Name says which calls are meant.
func (c *Charge) Name() string {
	if c.Endpoint.ID == 0 {
		return "calls that match no endpoint"
	}
	return c.Endpoint.Name()
}

// Charges returns the charge for calls that match no endpoint, and then that of
// each endpoint that is not public, in the catalog's order.
func (p *Plan) Charges(catalog endpoints.Catalog) []Charge {
	charges, overrides := []Charge{{Cost: catalog.DefaultCost}}, byEndpoint(p.Overrides)
	for _, endpoint := range catalog.Endpoints {
		if endpoint.Public {
			continue
		}
		override := overrides[endpoint.ID]
		charge := Charge{Endpoint: endpoint, Cost: endpoint.Cost, Blocked: override.Blocked}
		if override.Cost != nil {
			charge.Cost = *override.Cost
		}
		charges = append(charges, charge)
	}
	return charges
}

// Warnings returns a warning for each rate limit that is too small for the cost
// of some call. Without a burst grant, such calls get cost_exceeds_limit.
func Warnings(plan Plan, catalog endpoints.Catalog) []Warning {
	warnings, charges := []Warning{}, plan.Charges(catalog)
	for _, limit := range plan.Limits {
		if limit.Shadow {
			continue
		}
		var dear []string
		for _, charge := range charges {
			if !charge.Blocked && !limit.Admits(charge.Cost) {
				dear = append(dear, fmt.Sprintf("%s (cost %s)", charge.Name(), humanize.Comma(charge.Cost)))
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

// freeOverage warns of an edit that starts to bill overage before the plan's
// accounts have a price for it: the rule applies at once, a price only later.
func freeOverage(old, plan Plan) []Warning {
	bills := func(p Plan) bool { return p.Quota != nil && p.Quota.Overage == Bill }
	priced := func(p Plan) bool {
		return p.Price != nil && (p.Price.OveragePerUnit != "" || len(p.Price.OverageTiers) > 0)
	}
	if old.ID == 0 || bills(old) || priced(old) || !bills(plan) || !priced(plan) {
		return nil
	}
	return []Warning{{Plan: plan.Slug, Limit: QuotaName, Message: fmt.Sprintf(
		"Accounts that are on the %s plan already get overage for free until their next period, when its price starts. "+
			"To avoid that, keep the price and block overage until then.", plan.Name)}}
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
	lifted, err := blockWarnings(plans, catalog)
	return append(warnings, lifted...), err
}

func listSome(names []string) string {
	if len(names) > namedInMessage {
		return strings.Join(names[:namedInMessage], ", ") + " and others"
	}
	return strings.Join(names, ", ")
}
