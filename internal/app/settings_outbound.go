package app

import (
	"errors"
	"regexp"
	"strings"

	"github.com/headroom/headroom/internal/alerts/webhook"
	"github.com/headroom/headroom/internal/billing/stripe"
	"github.com/headroom/headroom/internal/mail"
	"github.com/headroom/headroom/internal/services"
)

var stripeKeyPattern = regexp.MustCompile(`^[sr]k_\w+$`)

// outbound says how the node reaches the outside. The demo's people and URLs
// are made up, so it sends nothing.
func (s *Settings) outbound() (out services.Outbound, err error) {
	out = services.Outbound{SecretKey: s.SecretKey, PublicURL: s.PublicURL, Demo: s.Demo}
	if out.WebhookAllow, err = webhook.ParseAllowList(s.WebhookAllow); err != nil {
		return out, wrong("webhook-allow", "%w", err)
	}
	if key := strings.TrimSpace(s.StripeKey); key != "" && !s.Demo {
		if !stripeKeyPattern.MatchString(key) {
			return out, wrong("stripe-key", "must be a secret or restricted key, which starts with sk_ or rk_")
		}
		out.Stripe = stripe.New(stripe.APIURL, key)
	}
	if s.SMTPURL == "" || s.Demo {
		return out, nil
	}
	switch out.Mail, err = mail.ParseServer(s.SMTPURL, s.MailFrom); {
	case errors.Is(err, mail.ErrFrom):
		return out, wrong("mail-from", "%w", err)
	case err != nil:
		return out, wrong("smtp-url", "%w", err)
	case s.PublicURL == "" && !out.Mail.Loopback:
		return out, wrong("public-url", "is needed with a mail server, for the links in mail")
	}
	return out, nil
}
