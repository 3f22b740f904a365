package demo

import (
	"context"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/portal"
)

// otherSlug is a second account that the demo partner reads. Its key runs into a cap.
const otherSlug = "quibblefish"

// furnishPortal gives the company a brand, and the demo partner a colleague, a
// second account and requests for bursts.
func (b *builder) furnishPortal(ctx context.Context) error {
	admin, people := b.actors[access.Admin], auth.New(b.store)
	if _, err := portal.New(b.store).SetBrand(ctx, admin, portal.BrandInput{Name: "Demo Shipping API", Accent: "#0f766e"}); err != nil {
		return err
	}
	home, err := accounts.New(b.store).Get(ctx, admin, homeSlug)
	if err != nil {
		return err
	}
	owner := b.actors[access.Partner]
	owner.Accounts = map[int64]access.Membership{home.ID: access.Owner}
	if err := people.SetMembership(ctx, admin, owner.UserID, auth.Membership{Account: otherSlug, Role: access.Reader}); err != nil {
		return err
	}
	if _, err := people.Invite(ctx, owner, home.ID, auth.NewInvitation{Email: "demo-colleague@example.com", Role: access.Reader}); err != nil {
		return err
	}
	defer b.at(b.now)
	service := grants.New(b.store)
	for _, r := range []struct {
		ago    time.Duration
		wish   grants.Wish
		answer func(context.Context, access.Actor, int64, grants.Answer) (grants.Request, error)
		reply  string
	}{
		{40 * day, grants.Wish{Tier: "quick-boost", Reason: "Replaying the tracking events that we lost overnight"}, service.Approve, "Go ahead."},
		{12 * day, grants.Wish{Tier: "busy-week", Reason: "Load test of our new booking page"}, service.Decline, "Please run load tests against the sandbox."},
		{3 * time.Hour, grants.Wish{Tier: "launch-day", Reason: "Our Lisbon route opens", StartsAt: new(b.now.Add(6 * day).Truncate(time.Hour))}, nil, ""},
	} {
		b.at(b.now.Add(-r.ago))
		request, err := service.Ask(ctx, owner, home.ID, r.wish)
		if err == nil && r.answer != nil {
			b.at(b.now.Add(time.Hour - r.ago))
			_, err = r.answer(ctx, b.actors[access.Manager], request.ID, grants.Answer{Reply: r.reply})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
