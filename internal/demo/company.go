package demo

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/period"
	"github.com/headroom/headroom/internal/plans"
)

// The names of the keys that the demo makes.
const (
	productionKey = "production"
	stagingKey    = "staging"
	printedKey    = "command line"
)

// companyAge is longer than any partner's history.
const companyAge = 125 * day

// foundCompany writes the people and the policy, each as of its own date.
func (b *builder) foundCompany(ctx context.Context) error {
	b.at(b.now.Add(-companyAge))
	if err := b.addPeople(ctx, staff); err != nil {
		return err
	}
	if err := b.addSecondManager(ctx); err != nil {
		return err
	}
	if err := b.addTiers(ctx); err != nil {
		return err
	}
	catalog := endpoints.CatalogInput{}
	for _, r := range routes {
		catalog.Endpoints = append(catalog.Endpoints, endpoints.Input{Method: r.method, Path: r.path, Cost: &r.cost, Public: r.public})
	}
	if _, err := endpoints.New(b.store).Replace(ctx, b.actors[access.Admin], catalog); err != nil {
		return err
	}
	for _, o := range offers() {
		if _, err := plans.New(b.store).Put(ctx, b.actors[access.Admin], o.slug, o.Input); err != nil {
			return fmt.Errorf("plan %s: %w", o.slug, err)
		}
	}
	for i := range partners {
		if err := b.addPartner(ctx, &partners[i]); err != nil {
			return fmt.Errorf("account %s: %w", partners[i].slug(), err)
		}
	}
	b.at(b.now)
	if err := b.addPeople(ctx, []access.Role{access.Partner}); err != nil {
		return err
	}
	return b.furnishPortal(ctx)
}

func (b *builder) addPartner(ctx context.Context, p *partner) error {
	zone, err := period.LoadZone(p.zone)
	if err != nil {
		return err
	}
	year, month, date := b.now.In(zone).Date()
	anchor := time.Date(year, month, date-p.daysIn, 0, 0, 0, 0, zone)
	start, calendar := anchor.UTC(), period.New(period.Rule{Anchor: anchor, Zone: zone})
	if !p.newcomer {
		for range 3 {
			start = calendar.At(start.Add(-time.Second)).Start
		}
	}
	manager := b.actors[access.Manager]
	if p.second {
		manager = b.secondManager
	}
	b.at(start)
	saved, err := accounts.New(b.store).Put(ctx, b.actors[access.Admin], p.slug(), accounts.Input{
		Name: &p.name, Plan: new(cmp.Or(p.was, p.plan)), BillingAnchor: &anchor, TimeZone: &p.zone, Observe: &p.observe,
		ManagerID: new(strconv.FormatInt(manager.UserID, 10)),
	})
	if err != nil {
		return err
	}
	staging := keys.Input{Name: stagingKey}
	if p.stagingCap != 0 {
		staging.Cap = &p.stagingCap
	}
	for _, in := range []keys.Input{{Name: productionKey}, staging} {
		if _, err := keys.New(b.store).Create(ctx, manager, saved.ID, in); err != nil {
			return err
		}
	}
	if p.was != "" {
		if err := b.changePlan(ctx, p, p.plan, accounts.EffectiveNow, 40*day); err != nil {
			return err
		}
	}
	if p.next != "" {
		if err := b.changePlan(ctx, p, p.next, accounts.EffectiveNextPeriod, day); err != nil {
			return err
		}
	}
	for _, g := range p.gifts {
		if err := b.give(ctx, manager, saved.ID, g, b.now.AddDate(0, 0, -g.daysAgo)); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) changePlan(ctx context.Context, p *partner, plan, effective string, ago time.Duration) error {
	b.at(b.now.Add(-ago))
	_, err := accounts.New(b.store).ChangePlan(ctx, b.actors[access.Manager], p.slug(), accounts.PlanChangeInput{Plan: plan, Effective: effective})
	return err
}
