package alerts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/alerts/store"
	"github.com/headroom/headroom/internal/fault"
)

const (
	// MostWebhooks is how many one owner may have.
	MostWebhooks = 5
	// secretOverlap is how long the secret before a rotation goes on signing.
	secretOverlap = 24 * time.Hour
)

var errNoWebhook = fault.New(fault.NotFound, "There is no such webhook.")

// Webhook is a URL that gets events.
type Webhook struct {
	ID             int64      `json:"id,string"`
	URL            string     `json:"url" doc:"Those who may not change the webhook see only its scheme and host."`
	Description    string     `json:"description"`
	Events         []Type     `json:"events" nullable:"false" doc:"Empty for every type."`
	Enabled        bool       `json:"enabled"`
	OldSecretUntil *time.Time `json:"old_secret_until" doc:"Until when the secret before the last rotation signs too."`
	CreatedAt      time.Time  `json:"created_at"`
}

// WebhookInput sets all of a webhook but its secret.
type WebhookInput struct {
	URL         string `json:"url"`
	Description string `json:"description,omitempty"`
	Events      []Type `json:"events,omitempty" doc:"Empty for every type."`
	Enabled     *bool  `json:"enabled,omitempty" doc:"Default: true."`
}

// WebhookUpdate changes what it names.
type WebhookUpdate struct {
	URL         *string `json:"url,omitempty"`
	Description *string `json:"description,omitempty"`
	Events      *[]Type `json:"events,omitempty" doc:"Empty for every type."`
	Enabled     *bool   `json:"enabled,omitempty"`
}

func (u WebhookUpdate) over(row *store.Webhook) WebhookInput {
	return WebhookInput{
		URL: *cmp.Or(u.URL, &row.Url), Description: *cmp.Or(u.Description, &row.Description),
		Events: *cmp.Or(u.Events, new(convert[Type](row.Events))), Enabled: cmp.Or(u.Enabled, &row.Enabled),
	}
}

// check lets a URL stay that is already saved, so that a webhook which the
// allow-list no longer admits can still be switched off.
func (s *Service) check(in *WebhookInput, saved string) error {
	var fields fault.Fields
	in.URL, in.Description = strings.TrimSpace(in.URL), strings.TrimSpace(in.Description)
	if fields.Text("url", in.URL, 2000); len(fields) == 0 && in.URL != saved {
		if err := s.config.Allow.CheckURL(in.URL); err != nil {
			fields.Add("url", "%s", err)
		}
	}
	if in.Description != "" {
		fields.Text("description", in.Description, 200)
	}
	in.Events = choose(&fields, in.Events, WebhookTypes())
	if in.Enabled == nil {
		in.Enabled = new(true)
	}
	return fields.Err()
}

// choose returns the chosen types once each, in the order of those offered.
func choose(fields *fault.Fields, chosen, offered []Type) []Type {
	if slices.ContainsFunc(chosen, func(t Type) bool { return !slices.Contains(offered, t) }) {
		fields.Add("events", "must be from %s", strings.Join(convert[string](offered), ", "))
	}
	return slices.DeleteFunc(offered, func(t Type) bool { return !slices.Contains(chosen, t) })
}

// origin leaves out a URL's path and query, which some receivers use as a password.
func origin(text string) string {
	u, err := url.Parse(text)
	if err != nil {
		return ""
	}
	return u.Scheme + "://" + u.Host
}

// Conceal cuts the URL down to what those who may not change the webhook see.
func (w *Webhook) Conceal() { w.URL = origin(w.URL) }

func (s *Service) shown(row *store.Webhook) Webhook {
	w := Webhook{
		ID: row.ID, URL: row.Url, Description: row.Description, Events: convert[Type](row.Events), Enabled: row.Enabled, CreatedAt: row.CreatedAt,
	}
	if row.OldSecretUntil != nil && row.OldSecretUntil.After(s.store.Now()) {
		w.OldSecretUntil = row.OldSecretUntil
	}
	return w
}

func ownerOf(row *store.Webhook) int64 {
	if row.AccountID == nil {
		return Company
	}
	return *row.AccountID
}

// Webhooks returns all of an owner's, oldest first.
func (s *Service) Webhooks(ctx context.Context, actor access.Actor, owner int64) ([]Webhook, error) {
	if err := permit(actor, access.Read, owner); err != nil {
		return nil, err
	}
	rows, err := s.queries(ctx).WebhookList(ctx, owner)
	if err != nil {
		return nil, fmt.Errorf("list webhooks: %w", err)
	}
	list := make([]Webhook, len(rows))
	for i := range rows {
		if list[i] = s.shown(&rows[i]); permit(actor, access.Represent, owner) != nil {
			list[i].Conceal()
		}
	}
	return list, nil
}

// Webhook returns one of an owner's, to someone who may change it.
func (s *Service) Webhook(ctx context.Context, actor access.Actor, owner, id int64) (Webhook, error) {
	if err := permit(actor, access.Represent, owner); err != nil {
		return Webhook{}, err
	}
	row, err := s.webhook(ctx, owner, id)
	return s.shown(&row), err
}

// WebhookOwner returns whose a webhook is, to staff.
func (s *Service) WebhookOwner(ctx context.Context, actor access.Actor, id int64) (int64, error) {
	if err := actor.Require(access.Read); err != nil {
		return 0, err
	}
	row, err := s.queries(ctx).WebhookGet(ctx, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, errNoWebhook
	}
	return ownerOf(&row), err
}

func (s *Service) webhook(ctx context.Context, owner, id int64) (store.Webhook, error) {
	row, err := s.queries(ctx).WebhookGet(ctx, id)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return store.Webhook{}, fmt.Errorf("get webhook: %w", err)
	}
	if err != nil || ownerOf(&row) != owner || row.RemovedAt != nil {
		return store.Webhook{}, errNoWebhook
	}
	return row, nil
}
