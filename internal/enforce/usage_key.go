package enforce

import (
	"context"
	"slices"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/plans"
)

// KeyLimits returns what AccountUsage leaves out: the limits that count each key
// apart, as they stand for one key of the account. It spends nothing.
func (e *Enforcer) KeyLimits(ctx context.Context, actor access.Actor, accountID, keyID int64) ([]LimitUsage, error) {
	u, err := e.usageByID(ctx, actor, accountID, keyID)
	return slices.DeleteFunc(u.Limits, func(l LimitUsage) bool { return l.Scope != plans.ScopeKey }), err
}
