package policy

import (
	"slices"

	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/plans"
)

// Quote is what a call would come to, and why.
type Quote struct {
	Reading
	Readings []Reading `json:"readings" doc:"Each rule that a backend may read the call as. The dearest counts."`
}

// Reading is a rule that a call may fall under, with its cost on a plan.
type Reading struct {
	EndpointID int64  `json:"endpoint_id,string" doc:"0 when no rule matches."`
	Endpoint   string `json:"endpoint"`
	ReadAs     string `json:"read_as" doc:"Empty when the URL has too many readings to try."`
	Cost       int64  `json:"cost"`
	Public     bool   `json:"public"`
	Blocked    bool   `json:"blocked"`
	Overridden bool   `json:"overridden" doc:"Whether the plan sets the cost or blocks the endpoint."`
}

// Quote prices a call as a decision does. The zero plan overrides nothing.
func (c *Cache) Quote(method, rawURI string, source plans.Plan) Quote {
	table, plan := c.Endpoints(), newPlan(source)
	found, readAs := table.Match(method, rawURI, nil), table.ReadAs(method, rawURI)
	var quote Quote
	for _, e := range found {
		reading := Reading{EndpointID: e.ID, Endpoint: e.Name(), ReadAs: readAs[e.ID], Public: e.Public}
		if !e.Public {
			charge := plan.Dearest([]*endpoints.Endpoint{e})
			reading.Cost, reading.Blocked = charge.Cost, charge.Blocked
			_, reading.Overridden = plan.overrides[e.ID]
		}
		quote.Readings = append(quote.Readings, reading)
	}
	dearest := plan.Dearest(found).Endpoint
	// When all are public none is the dearest, and the first stands for them.
	quote.Reading = quote.Readings[max(0, slices.IndexFunc(quote.Readings, func(r Reading) bool { return r.EndpointID == dearest }))]
	return quote
}
