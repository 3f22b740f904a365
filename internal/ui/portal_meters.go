package ui

import (
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/views"
)

// meteredKeys is how many keys the overview offers to meter.
const meteredKeys = 50

// meterKey adds the meters of the limits that count each key apart: for the key
// that the address names, or else for the working key that was used last.
func (h *handler) meterKey(c echo.Context, accountID int64, m *views.Meters) error {
	if m.Problem != "" || !slices.ContainsFunc(m.Plan.Limits, func(l plans.Limit) bool { return l.Scope == plans.ScopeKey && !l.Shadow }) {
		return nil
	}
	ctx, now := c.Request().Context(), h.Store.Now()
	list, err := h.Keys.List(ctx, actor(c), accountID, 0, keys.MaxOwnKeys)
	if err != nil {
		return err
	}
	if list = slices.DeleteFunc(list, func(k keys.Key) bool { return k.StateAt(now) != keys.Active }); len(list) == 0 {
		return nil
	}
	lastUse, err := h.Series.LastUse(ctx, actor(c), list)
	if err != nil {
		return err
	}
	slices.SortStableFunc(list, func(a, b keys.Key) int { return lastUse[b.ID].Compare(lastUse[a.ID]) })
	wanted := parseID(c.QueryParam("key"))
	chosen := max(0, slices.IndexFunc(list, func(k keys.Key) bool { return k.ID == wanted }))
	if m.Key, m.Keys = list[chosen], list[:min(len(list), meteredKeys)]; chosen >= meteredKeys {
		m.Keys = append(m.Keys, m.Key)
	}
	if m.KeyLimits, err = h.Enforcer.KeyLimits(ctx, actor(c), accountID, m.Key.ID); err != nil {
		*m = views.Meters{Problem: fault.From(err).Message}
	}
	return nil
}
