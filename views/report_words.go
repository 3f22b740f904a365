package views

import (
	"cmp"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/billing/statements"
	"github.com/headroom/headroom/internal/insight/reports"
)

// mostGroups is how many rows the table below a report's chart has.
const mostGroups = 100

func shownGroups[G any](groups []G) []G { return groups[:min(len(groups), mostGroups)] }

func groupsWords(groups int) string {
	if groups <= mostGroups {
		return ""
	}
	return "The first " + Number(mostGroups) + " of " + Number(int64(groups)) + ". The workbook has them all."
}

// spanOfDays writes two times in the zones that they come with.
func spanOfDays(from, to time.Time) string {
	return statements.Days(from, to, from.Location())
}

func quotaOrUnlimited(quota *int64) string {
	if quota == nil {
		return "Unlimited"
	}
	return Number(*quota)
}

func fullnessTone(u reports.QuotaUse) tone {
	switch full := share(u.Units, *u.Quota); {
	case full >= 1:
		return bad
	case full >= 0.8:
		return warn
	default:
		return info
	}
}

func giverName(g reports.Giving) string {
	if g.ManagerID == nil {
		return "A token or the command line"
	}
	return g.Manager
}

func giftTier(g reports.Giving) string { return cmp.Or(g.Tier, "Custom") }

func savingWords(s reports.Switch) string {
	if more, dearer := strings.CutPrefix(s.Saving, "-"); dearer {
		return amount(more, s.Currency) + " more"
	}
	return amount(s.Saving, s.Currency)
}
