package app

import (
	"errors"

	"github.com/headroom/headroom/internal/alerts/webhook"
	"github.com/headroom/headroom/internal/mail"
	"github.com/headroom/headroom/internal/services"
)

// outbound says how the node reaches the outside. The demo's people and URLs
// are made up, so it sends nothing.
func (s *Settings) outbound() (out services.Outbound, err error) {
	out = services.Outbound{SecretKey: s.SecretKey, PublicURL: s.PublicURL, Demo: s.Demo}
	if out.WebhookAllow, err = webhook.ParseAllowList(s.WebhookAllow); err != nil {
		return out, wrong("webhook-allow", "%w", err)
	}
	if s.SMTPURL == "" || s.Demo {
		return out, nil
	}
	switch out.Mail, err = mail.ParseServer(s.SMTPURL, s.MailFrom); {
	case errors.Is(err, mail.ErrFrom):
		return out, wrong("mail-from", "%w", err)
	case err != nil:
		return out, wrong("smtp-url", "%w", err)
	}
	return out, nil
}
