package enforce

import "time"

// Health is how a node is doing.
type Health struct {
	PolicyVersion int64
	// LedgerLag is at most how long the node's oldest usage has waited for Postgres.
	LedgerLag time.Duration
	// Degraded is set while any shard of Redis does not answer.
	Degraded  bool
	Observing bool
	// Deciding is unset while the node would refuse every key as unavailable.
	Deciding bool
}

// Health asks neither store.
func (e *Enforcer) Health() Health {
	down := 0
	for _, shard := range e.shards {
		if shard.Failing() {
			down++
		}
	}
	shut := e.config.FailClosed && !e.config.Observe && down == len(e.shards)
	return Health{
		PolicyVersion: e.policy.Version(), LedgerLag: e.journal.Lag(), Degraded: down > 0,
		Observing: e.config.Observe, Deciding: e.running.Err() == nil && !shut,
	}
}
