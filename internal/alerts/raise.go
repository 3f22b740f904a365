package alerts

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/alerts/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/queue"
)

// A partner can cause any number of the rationed types. Only so many a day of
// each are mailed, for one account; webhooks get them all.
const mailRation = 5

var rationed = []string{string(KeyExpiring), string(BurstRequested)}

// Raise records the events that are new, and queues their deliveries. It takes
// three statements for any number of them, and is part of the change that ctx
// is inside of. It checks no permission.
func (s *Service) Raise(ctx context.Context, events ...Event) error {
	if len(events) == 0 {
		return nil
	}
	err := s.store.Do(ctx, access.System(), func(ctx context.Context, tx *change.Tx) error {
		ids, err := insertEvents(ctx, tx, events...)
		if err != nil || len(ids) == 0 {
			return err
		}
		params := store.DeliveryFanOutParams{Events: ids, Mailed: []string{}, Rationed: rationed, Ration: mailRation}
		if s.mail.On() {
			params.Mailed = convert[string](MailTypes())
		}
		rows, err := store.New(tx).DeliveryFanOut(ctx, params)
		if err != nil {
			return err
		}
		bulk := !slices.ContainsFunc(events, func(e Event) bool { return e.Type != StatementFrozen })
		jobs := make([]queue.Args, len(rows))
		for i, row := range rows {
			jobs[i] = job{Delivery: row.ID, Webhook: row.WebhookID, Company: row.AccountID == nil, Bulk: bulk}
		}
		return s.queue.Add(ctx, jobs...)
	})
	if err != nil {
		return fmt.Errorf("raise alerts: %w", err)
	}
	return nil
}

// insertEvents returns the ids of those that are new.
func insertEvents(ctx context.Context, tx *change.Tx, events ...Event) ([]int64, error) {
	params := store.EventInsertParams{Now: tx.Now}
	for _, e := range events {
		data, err := json.Marshal(e.Data)
		if err != nil {
			return nil, err
		}
		params.Accounts, params.Types = append(params.Accounts, e.AccountID), append(params.Types, string(e.Type))
		params.Keys, params.Data = append(params.Keys, e.Key), append(params.Data, string(data))
	}
	return store.New(tx).EventInsert(ctx, params)
}
