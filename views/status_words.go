package views

import (
	"fmt"
	"time"

	"github.com/headroom/headroom/internal/status"
)

// StatusPath is the page of nodes and background work.
const StatusPath = "/status"

// Past these, the shipped alert rules fire too.
const (
	slowRollup = 5 * time.Minute
	slowQueue  = 5 * time.Minute
)

var nodeStates = map[status.State]state{
	status.Healthy:  {good, "Healthy", ""},
	status.Lagging:  {warn, "Lagging", "slow to write usage to Postgres. Totals are late, and nothing is lost"},
	status.Degraded: {bad, "Degraded", "without Redis. Calls are decided by each node alone, or refused in closed mode"},
	status.Silent:   {warn, "Silent", "not heard from: killed, or cut off from Postgres. A silent node leaves this list after an hour"},
}

// trouble is something that an operator should look into.
type trouble struct {
	tone tone
	text string
}

func troubles(s status.Status) (found []trouble) {
	nodes := map[status.State]int64{}
	for _, n := range s.Nodes {
		nodes[n.State]++
	}
	add := func(applies bool, t tone, format string, args ...any) {
		if applies {
			found = append(found, trouble{t, fmt.Sprintf(format, args...)})
		}
	}
	for _, state := range []status.State{status.Degraded, status.Lagging, status.Silent} {
		add(nodes[state] > 0, nodeStates[state].tone, "%s %s.", count(nodes[state], "node"), nodeStates[state].detail)
	}
	add(s.StatementsFailing > 0, bad, "Statements can't be frozen for %s. The log has the cause.", count(s.StatementsFailing, "account"))
	add(s.RollupLagSeconds > slowRollup.Seconds(), warn, "Charts and breakdowns are %s behind. Totals are not affected.", elapsed(s.RollupLagSeconds))
	add(s.CorruptDetails > 0, warn, "Breakdowns lack %s of detail that could not be read. Totals are not affected.", count(s.CorruptDetails, "row"))
	add(s.QueueLagSeconds > slowQueue.Seconds(), warn, "Queued jobs have waited for %s.", elapsed(s.QueueLagSeconds))
	add(s.FailingDeliveries.Email > 0, warn, "%s could not be sent.", count(s.FailingDeliveries.Email, "email"))
	add(s.FailingDeliveries.CompanyWebhooks > 0, warn, "%s could not be sent to your own webhooks.", count(s.FailingDeliveries.CompanyWebhooks, "event"))
	return found
}

func nodeKind(n status.Node) string {
	kind := map[status.Kind]string{status.Server: "Server", status.Embedded: "Embedded"}[n.Kind]
	if n.Observing {
		return kind + ", only observing"
	}
	return kind
}
