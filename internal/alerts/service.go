// Package alerts tells partners, their managers and the company's own systems
// what has happened to an account, by email and by webhook.
//
// An event is raised once, under a key that names its cause. The same
// transaction writes a delivery for each person and webhook that wants it, and
// queues a job for each. A delivery is made at least once.
//
// Webhooks and the log of deliveries have an owner: an account's id, or Company.
package alerts

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/alerts/store"
	"github.com/headroom/headroom/internal/alerts/webhook"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/mail"
	"github.com/headroom/headroom/internal/queue"
	"github.com/headroom/headroom/internal/seal"
)

// Company owns the webhooks that get the events of every account.
const Company int64 = 0

// KeptDays is how long an event and its deliveries are kept. It outlasts any
// cause, so that none is raised a second time.
const KeptDays = 60

// Config is how a Service reaches the outside.
type Config struct {
	SecretKey string
	Allow     webhook.AllowList
	// Demo logs each webhook as not sent.
	Demo bool
}

// Service answers for the package.
type Service struct {
	store  *change.Store
	queue  *queue.Queue
	mail   *mail.Service
	config Config
	box    seal.Box
	sender *webhook.Sender
	// connections keeps a burst of deliveries from taking the whole pool.
	connections *semaphore.Weighted
}

// New returns a Service, whose deliveries the queue then makes.
func New(store *change.Store, jobs *queue.Queue, post *mail.Service, config Config) *Service {
	s := &Service{
		store: store, queue: jobs, mail: post, config: config, box: seal.New(config.SecretKey, "webhook secrets"),
		sender: webhook.NewSender(config.Allow), connections: semaphore.NewWeighted(3),
	}
	queue.Handle(jobs, s.deliver)
	return s
}

func (s *Service) queries(ctx context.Context) *store.Queries { return store.New(s.store.DB(ctx)) }

// permit lets only admins at what is the company's.
func permit(actor access.Actor, p access.Permission, owner int64) error {
	if owner == Company {
		return actor.Require(access.Administer)
	}
	return actor.RequireOn(p, owner)
}

// write runs one at a time for each owner, so that counts and limits hold.
func (s *Service) write(ctx context.Context, actor access.Actor, p access.Permission, owner int64, fn func(context.Context, *change.Tx) error) error {
	if err := permit(actor, p, owner); err != nil {
		return err
	}
	return s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		if err := store.New(tx).OwnerLock(ctx, owner); err != nil {
			return fmt.Errorf("lock alert settings: %w", err)
		}
		return fn(ctx, tx)
	})
}

// Cleanup drops the events and deliveries that are older than KeptDays. It also
// fails a delivery whose last attempt left no record, so that it can be sent again.
func (s *Service) Cleanup(ctx context.Context) error {
	err := s.queries(ctx).DeliveryFailAbandoned(ctx, store.DeliveryFailAbandonedParams{
		Outcome: string(Unreachable), Before: s.store.Now().Add(-3 * queue.RetryWait(queue.MaxAttempts)),
	})
	if err != nil {
		return fmt.Errorf("end abandoned deliveries: %w", err)
	}
	const batch = 5000
	for {
		dropped, err := s.queries(ctx).EventDeleteOld(ctx, store.EventDeleteOldParams{Before: s.store.Now().Add(-KeptDays * 24 * time.Hour), Most: batch})
		if err != nil || dropped < batch {
			return err
		}
	}
}
