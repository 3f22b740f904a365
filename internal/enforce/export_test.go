package enforce

import "context"

// Drain applies every journal of an account's shard, however young.
func (e *Enforcer) Drain(account int64) error {
	return e.journal.Drain(context.Background(), e.shards.For(account))
}
