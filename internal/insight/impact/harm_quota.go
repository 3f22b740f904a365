package impact

import (
	"context"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage"
)

// room is what can still be spent in a period: before overage, and before refusals.
type room struct{ free, hard int64 }

// roomUnder returns the room that a quota leaves after some usage, with the
// units that live grants still hold.
func roomUnder(quota *plans.Quota, prorate func(int64) int64, used usage.Classes, grantsLeft int64) room {
	if quota == nil {
		return room{usage.Unlimited, usage.Unlimited}
	}
	free := max(0, prorate(quota.Units)-used.Included) + grantsLeft
	switch {
	case quota.Overage == plans.Block:
		return room{free, free}
	case quota.OverageCeiling == nil:
		return room{free, usage.Unlimited}
	default:
		return room{free, free + max(0, *quota.OverageCeiling-used.Overage)}
	}
}

func (a *assessment) quotaChecks() []check {
	whole := func(units int64) int64 { return units }
	before, after := roomUnder(a.before.Quota, whole, usage.Classes{}, 0), roomUnder(a.after.Quota, whole, usage.Classes{}, 0)
	// A ceiling that falls as the quota rises still hurts whoever has used overage.
	if after.free >= before.free && (after.hard == usage.Unlimited || before.hard < usage.Unlimited && after.hard-after.free >= before.hard-before.free) {
		return nil
	}
	return []check{func(ctx context.Context, ids []int64) error {
		list, err := accounts.Load(ctx, a.store.DB(ctx), ids)
		if err != nil {
			return err
		}
		standings, err := a.billing.Standings(ctx, a.actor, list)
		for i := range standings {
			a.judgeQuota(&standings[i])
		}
		return err
	}}
}

func (a *assessment) judgeQuota(s *billing.Standing) {
	var grantsLeft int64
	for _, grant := range s.Grants {
		if grant.KeyID == nil {
			grantsLeft += grant.UnitsLeft
		}
	}
	p, id, used := s.Account.Calendar.At(a.now), s.Account.ID, s.Classes.Units()
	before, after := roomUnder(a.before.Quota, p.Prorate, s.Classes, grantsLeft), roomUnder(a.after.Quota, p.Prorate, s.Classes, grantsLeft)

	// The period's pace so far, carried on. Its first hours count as a whole day.
	elapsed := max(min(a.now.Sub(p.Start), a.now.Sub(s.Account.StartsAt)), day)
	coming := int64(min(float64(used)*float64(p.End.Sub(a.now))/float64(elapsed), usage.Unlimited-1))
	reaches := func(units int64) string {
		at := a.now.Add(time.Duration(float64(elapsed) * float64(units) / float64(used)))
		return at.In(s.Account.Calendar.Zone(a.now)).Format("2 Jan")
	}
	// An account that has spent its quota has no room to lose now, but loses it in its next period.
	cut := a.before.Quota != nil && a.after.Quota != nil && a.after.Quota.Units < a.before.Quota.Units
	const sofar = "Has used %s units this period"
	switch total := humanize.Comma(used); {
	case (cut || after.hard < before.hard) && after.hard == 0:
		a.add(OverQuota, id, used, sofar+", and would have none left.", total)
	case after.hard < before.hard && coming > after.hard:
		a.add(WillRunOut, id, coming-after.hard, sofar+". At that pace, the %s left would run out on %s.", total, humanize.Comma(after.hard), reaches(after.hard))
	case after.free < before.free && after.free == 0:
		a.add(MoreOverage, id, coming, sofar+", so every further unit would be overage.", total)
	case after.free < before.free && coming > after.free:
		a.add(MoreOverage, id, coming-after.free, sofar+". At that pace, overage would start on %s.", total, reaches(after.free))
	case cut && after.free == 0:
		a.add(MoreOverage, id, coming, sofar+" and is past its quota already. Overage would start sooner in later periods.", total)
	}
}
