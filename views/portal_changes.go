package views

import (
	"strings"
	"time"

	"github.com/headroom/headroom/internal/billing"
)

// comingChanges tells partners of their next change of plan, and of their account's end.
func comingChanges(s billing.Standing, now time.Time, zone *time.Location) (sentences []string) {
	account := s.Account
	if at := account.StintAt(now).Until; !at.IsZero() && !account.ClosedAt(at) {
		plan := *s.Plans[account.StintAt(at).PlanID]
		plan.Price = nil
		if price := plan.PriceAt(at); !price.Free() {
			plan.Price = &price.Price
		}
		parts := []string{"On " + When(at, zone) + " your plan changes to " + plan.Name + "."}
		for _, l := range plan.Limits {
			if !l.Shadow {
				parts = append(parts, "“"+l.Name+"”: "+scopedRate(l)+".")
			}
		}
		parts = append(parts, "Quota: "+quotaWords(plan.Quota)+".", overageWords(plan.Quota), "Price: "+basePriceWords(plan.Price)+".", overagePriceWords(plan))
		sentences = append(sentences, strings.Join(parts, " "))
	}
	if account.EndsAt != nil && !account.ClosedAt(now) {
		sentences = append(sentences, "This account ends on "+When(*account.EndsAt, zone)+". From then on, its calls are refused.")
	}
	return sentences
}
