package accounts

import (
	"context"
	"fmt"
	"time"

	"github.com/headroom/headroom/internal/accounts/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/period"
)

// Load returns the accounts with the given ids, archived ones too, ordered by
// slug. It checks no permission. It is one statement, so each account is whole
// even while it is being edited.
func Load(ctx context.Context, db change.DB, ids []int64) ([]Account, error) {
	rows, err := store.New(db).AccountLoad(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("load accounts: %w", err)
	}
	accounts := make([]Account, len(rows))
	for i, row := range rows {
		if accounts[i], err = decode(row); err != nil {
			return nil, fmt.Errorf("decode account %s: %w", row.Slug, err)
		}
	}
	return accounts, nil
}

func decode(row store.AccountLoadRow) (Account, error) {
	calendar, err := decodeCalendar(row)
	if err != nil {
		return Account{}, err
	}
	account := Account{
		ID: row.ID, Slug: row.Slug, Name: row.Name, ManagerID: row.ManagerID,
		StartsAt: row.StartsAt.UTC(), EndsAt: inUTC(row.EndsAt), CreatedAt: row.CreatedAt.UTC(),
		Suspended: row.Suspended, Observe: row.Observe, Archived: row.ArchivedAt != nil,
		Stints: []Stint{{PlanID: row.FirstPlanID, Since: row.CreatedAt.UTC()}},
	}
	account.setCalendar(calendar)
	for i, planID := range row.PlanIds {
		account.addStint(planID, row.PlanTimes[i].UTC())
	}
	return account, nil
}

func decodeCalendar(row store.AccountLoadRow) (period.Calendar, error) {
	firstZone, err := period.LoadZone(row.FirstZone)
	if err != nil {
		return period.Calendar{}, err
	}
	changes := make([]period.Change, len(row.Zones))
	for i, name := range row.Zones {
		zone, err := period.LoadZone(name)
		if err != nil {
			return period.Calendar{}, err
		}
		changes[i] = period.Change{Rule: period.Rule{Anchor: row.Anchors[i], Zone: zone}, From: row.CalendarTimes[i]}
	}
	return period.New(period.Rule{Anchor: row.FirstAnchor, Zone: firstZone}, changes...), nil
}

func (a *Account) setCalendar(calendar period.Calendar) {
	latest := calendar.Latest()
	a.Calendar, a.BillingAnchor, a.TimeZone = calendar, latest.Anchor, latest.Zone.String()
}

func inUTC(t *time.Time) *time.Time {
	if t == nil {
		return nil
	}
	return new(t.UTC())
}
