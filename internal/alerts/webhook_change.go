package alerts

import (
	"context"
	"fmt"
	"strconv"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/alerts/store"
	"github.com/headroom/headroom/internal/alerts/webhook"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
)

// CreateWebhook also returns the secret that signs its messages, which is never shown again.
func (s *Service) CreateWebhook(ctx context.Context, actor access.Actor, owner int64, in WebhookInput) (w Webhook, secret string, err error) {
	secret = webhook.NewSecret()
	err = s.write(ctx, actor, access.Represent, owner, func(ctx context.Context, tx *change.Tx) error {
		if err := s.check(&in, ""); err != nil {
			return err
		}
		others, err := store.New(tx).WebhookList(ctx, owner)
		if err != nil {
			return fmt.Errorf("count webhooks: %w", err)
		}
		if len(others) >= MostWebhooks {
			return fault.New(fault.Conflict, "There can be at most %d webhooks. Remove one first.", MostWebhooks)
		}
		row, err := store.New(tx).WebhookInsert(ctx, store.WebhookInsertParams{
			Owner: owner, Url: in.URL, Description: in.Description, Events: convert[string](in.Events), Enabled: *in.Enabled,
			Secret: s.box.Seal([]byte(secret)), Now: tx.Now,
		})
		if err != nil {
			return fmt.Errorf("create webhook: %w", err)
		}
		w = s.shown(&row)
		return change.Audit(ctx, tx, change.Entry[Webhook]{
			Action: "webhook.create", Subject: strconv.FormatInt(w.ID, 10), AccountID: owner, After: s.audited(&row),
		})
	})
	return w, secret, err
}

// UpdateWebhook keeps the secret. Deliveries that are still pending go to the new URL.
func (s *Service) UpdateWebhook(ctx context.Context, actor access.Actor, owner, id int64, update WebhookUpdate) (Webhook, error) {
	return s.edit(ctx, actor, owner, id, "webhook.update", func(ctx context.Context, tx *change.Tx, row store.Webhook) (store.Webhook, error) {
		in := update.over(&row)
		if err := s.check(&in, row.Url); err != nil {
			return store.Webhook{}, err
		}
		return store.New(tx).WebhookUpdate(ctx, store.WebhookUpdateParams{
			ID: id, Url: in.URL, Description: in.Description, Events: convert[string](in.Events), Enabled: *in.Enabled,
		})
	})
}

// RotateSecret returns a new secret. For a day, messages carry the signature of the old one too.
func (s *Service) RotateSecret(ctx context.Context, actor access.Actor, owner, id int64) (Webhook, string, error) {
	secret := webhook.NewSecret()
	w, err := s.edit(ctx, actor, owner, id, "webhook.rotate", func(ctx context.Context, tx *change.Tx, _ store.Webhook) (store.Webhook, error) {
		return store.New(tx).WebhookRotate(ctx, store.WebhookRotateParams{ID: id, Secret: s.box.Seal([]byte(secret)), Until: tx.Now.Add(secretOverlap)})
	})
	return w, secret, err
}

// RemoveWebhook erases a webhook's secrets and path. Its deliveries stay in the log.
func (s *Service) RemoveWebhook(ctx context.Context, actor access.Actor, owner, id int64) (Webhook, error) {
	return s.edit(ctx, actor, owner, id, "webhook.remove", func(ctx context.Context, tx *change.Tx, row store.Webhook) (store.Webhook, error) {
		row.Enabled = false
		return row, store.New(tx).WebhookRemove(ctx, store.WebhookRemoveParams{ID: id, Origin: origin(row.Url), Now: tx.Now})
	})
}

// switchOff answers a 410, unless the webhook has been changed since it was sent.
func (s *Service) switchOff(ctx context.Context, sent *store.Webhook) error {
	_, err := s.edit(ctx, access.System(), ownerOf(sent), sent.ID, "webhook.disable",
		func(ctx context.Context, tx *change.Tx, row store.Webhook) (store.Webhook, error) {
			if row.Url != sent.Url || !row.Enabled {
				return row, fault.New(fault.NotFound, "That webhook has changed.")
			}
			return store.New(tx).WebhookUpdate(ctx, store.WebhookUpdateParams{ID: row.ID, Url: row.Url, Description: row.Description, Events: row.Events})
		})
	if fault.Is(err, fault.NotFound) {
		return nil
	}
	return err
}

func (s *Service) edit(ctx context.Context, actor access.Actor, owner, id int64, action string,
	apply func(context.Context, *change.Tx, store.Webhook) (store.Webhook, error),
) (w Webhook, err error) {
	err = s.write(ctx, actor, access.Represent, owner, func(ctx context.Context, tx *change.Tx) error {
		before, err := s.webhook(ctx, owner, id)
		if err != nil {
			return err
		}
		after, err := apply(ctx, tx, before)
		if err != nil {
			return err
		}
		w = s.shown(&after)
		return change.Audit(ctx, tx, change.Entry[Webhook]{
			Action: action, Subject: strconv.FormatInt(id, 10), AccountID: owner, Before: s.audited(&before), After: s.audited(&after),
		})
	})
	return w, err
}

func (s *Service) audited(row *store.Webhook) *Webhook {
	w := s.shown(row)
	w.Conceal()
	return &w
}
