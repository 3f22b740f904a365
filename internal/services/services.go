// Package services gathers the features that the pages and the management API
// are two faces on.
package services

import (
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/alerts"
	"github.com/headroom/headroom/internal/alerts/webhook"
	"github.com/headroom/headroom/internal/audit"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/billing/export"
	"github.com/headroom/headroom/internal/billing/reconcile"
	"github.com/headroom/headroom/internal/billing/statements"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/imports"
	"github.com/headroom/headroom/internal/imports/movein"
	"github.com/headroom/headroom/internal/insight"
	"github.com/headroom/headroom/internal/insight/impact"
	"github.com/headroom/headroom/internal/insight/reports"
	"github.com/headroom/headroom/internal/insight/search"
	"github.com/headroom/headroom/internal/insight/watch"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/mail"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/portal"
	"github.com/headroom/headroom/internal/portal/letters"
	"github.com/headroom/headroom/internal/queue"
	"github.com/headroom/headroom/internal/usage/series"
)

// Set is every feature, on one store.
type Set struct {
	Store    *change.Store
	Enforcer *enforce.Enforcer
	Queue    *queue.Queue
	Mail     *mail.Service

	Auth       *auth.Service
	Audit      *audit.Service
	Endpoints  *endpoints.Service
	Plans      *plans.Service
	Accounts   *accounts.Service
	Keys       *keys.Service
	Grants     *grants.Service
	Series     *series.Service
	Billing    *billing.Service
	Statements *statements.Service
	Exports    *export.Service
	Reconcile  *reconcile.Service
	Reports    *reports.Service
	Imports    *imports.Service
	MoveIn     *movein.Service
	Insight    *insight.Service
	Impact     *impact.Service
	Search     *search.Service
	Alerts     *alerts.Service
	Watch      *watch.Service
	Portal     *portal.Service
	Letters    *letters.Service
}

// Outbound is what a node needs to send mail, webhooks and invoice items.
type Outbound struct {
	SecretKey string
	// PublicURL starts the links in mail.
	PublicURL string
	// Mail is nil when mail is off.
	Mail         *mail.Server
	WebhookAllow webhook.AllowList
	// Stripe is nil when it is off.
	Stripe export.Invoicer
	// Demo sends no webhooks.
	Demo bool
}

// New returns the features of a node.
func New(store *change.Store, enforcer *enforce.Enforcer, out Outbound) *Set {
	s := &Set{
		Store: store, Enforcer: enforcer,
		Auth: auth.New(store), Audit: audit.New(store), Endpoints: endpoints.New(store), Plans: plans.New(store),
		Accounts: accounts.New(store), Keys: keys.New(store), Grants: grants.New(store), Series: series.New(store),
		MoveIn: movein.New(store, enforcer), Insight: insight.New(store), Impact: impact.New(store), Search: search.New(store),
	}
	s.Portal = portal.New(store)
	s.Queue = queue.New(store)
	s.Mail = mail.New(s.Queue, out.Mail, out.SecretKey, out.PublicURL)
	s.Letters = letters.New(store, s.Auth, s.Mail)
	s.Alerts = alerts.New(store, s.Queue, s.Mail, alerts.Config{SecretKey: out.SecretKey, Allow: out.WebhookAllow, Demo: out.Demo})
	s.Watch = watch.New(store, s.Insight, s.Alerts)
	s.Imports, s.Billing = imports.New(s.Endpoints), billing.New(store, s.Series)
	s.Statements = statements.New(store, s.Billing)
	s.Statements.OnFreeze(s.Alerts.AnnounceFrozen)
	s.Exports = export.New(store, s.Statements, s.Queue, out.Stripe)
	s.Reconcile, s.Reports = reconcile.New(store, enforcer, s.Series, s.Billing), reports.New(store, s.Series, s.Billing)
	return s
}
