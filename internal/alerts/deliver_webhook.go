package alerts

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"time"

	"github.com/headroom/headroom/internal/alerts/webhook"
)

// payload is the body of a webhook.
type payload struct {
	Type      string          `json:"type"`
	Timestamp time.Time       `json:"timestamp"`
	Account   *payloadAccount `json:"account"`
	Data      json.RawMessage `json:"data"`
}

type payloadAccount struct {
	ID   int64  `json:"id,string"`
	Slug string `json:"slug"`
	Name string `json:"name"`
}

func (s *Service) sendWebhook(ctx context.Context, p *parcel) result {
	switch {
	case s.config.Demo:
		return result{outcome: NotSent}
	case p.webhook.RemovedAt != nil || !p.webhook.Enabled && !p.Manual:
		return result{outcome: Withdrawn}
	}
	reply, err := s.post(ctx, p)
	if err != nil {
		return result{outcome: Unreachable, detail: err.Error()}
	}
	r := result{outcome: Refused, detail: "HTTP " + strconv.Itoa(reply.Status)}
	switch {
	case reply.Status/100 == 2:
		r.outcome = Accepted
	case reply.Status == http.StatusGone:
		r.outcome = Gone
	}
	if reply.Public {
		r.status = reply.Status
	}
	return r
}

func (s *Service) post(ctx context.Context, p *parcel) (webhook.Reply, error) {
	content := payload{Type: p.Type, Timestamp: p.RaisedAt, Data: p.Data}
	if a := p.account; a != nil {
		content.Account = &payloadAccount{ID: a.ID, Slug: a.Slug, Name: a.Name}
	}
	body, err := json.Marshal(content)
	if err != nil {
		return webhook.Reply{}, err
	}
	message := webhook.Message{URL: p.webhook.Url, ID: p.PublicID, Body: body}
	sealed := [][]byte{p.webhook.Secret}
	if until := p.webhook.OldSecretUntil; until != nil && s.store.Now().Before(*until) {
		sealed = append(sealed, p.webhook.OldSecret)
	}
	for _, one := range sealed {
		secret, err := s.box.Open(one)
		if err != nil {
			return webhook.Reply{}, err
		}
		message.Secrets = append(message.Secrets, string(secret))
	}
	return s.sender.Send(ctx, message)
}
