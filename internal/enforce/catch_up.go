package enforce

import "context"

// CatchUp writes to the ledger this node's usage and every journal in Redis,
// those of stopped nodes too. It fails if any of Redis is out of reach.
func (e *Enforcer) CatchUp(ctx context.Context) error { return e.journal.CatchUp(ctx) }
