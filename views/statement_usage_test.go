package views

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/headroom/headroom/internal/billing/statements"
	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/internal/usage/series"
)

func TestAStatementSaysWhyItsTablesDifferFromIt(t *testing.T) {
	t.Parallel()
	stated := usage.Classes{Included: 100, Overage: 700}
	statement := statements.Statement{Kind: statements.OfPeriod, Units: 800, Classes: stated, Lines: []statements.Line{
		{Kind: statements.Overage, Quantity: "500"}, {Kind: statements.Grant, Quantity: "1"},
	}}
	detail := func(c usage.Classes) statements.Usage {
		return statements.Usage{Total: series.Figures{Units: c.Included + c.Overage, Classes: c}}
	}
	for want, page := range map[string]StatementPage{
		"700 units, of which the line has 500 units": {Line: 1, Usage: detail(stated)},
		"from all grants":    {Line: 2, Usage: detail(stated)},
		"changed kind":       {Usage: detail(usage.Classes{Included: 101, Overage: 699})},
		"Late usage":         {Usage: detail(usage.Classes{Included: 100, Overage: 701})},
		"within two minutes": {Usage: detail(usage.Classes{Included: 100})},
		"kept for 25 months": {Usage: statements.Usage{Expired: true}},
	} {
		page.Statement = statement
		assert.Contains(t, page.usageNote(), want)
	}
	assert.Empty(t, StatementPage{Statement: statement, Usage: detail(stated)}.usageNote())
}
