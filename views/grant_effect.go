package views

import (
	"cmp"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/plans"
)

// GrantNames is what it takes to put an account's grants into words.
type GrantNames struct {
	Keys, People map[int64]string
	Zone         *time.Location
	Currency     string
}

// GrantEffect is a grant that is not made yet, and the plan that it adds to.
type GrantEffect struct {
	GrantNames
	Account string
	Grant   grants.Grant
	Plan    plans.Plan
}

// limits splits the plan's live limits by whether the grant lifts them. The
// first of each is the one that admits least at once.
func (e GrantEffect) limits() (lifted, holding []plans.Limit) {
	tightestFirst := func(a, b plans.Limit) int { return cmp.Compare(a.AtOnce(), b.AtOnce()) }
	for _, l := range slices.SortedStableFunc(slices.Values(e.Plan.Limits), tightestFirst) {
		switch {
		case l.Shadow:
		case e.Grant.Lifts.Covers(l.WindowSeconds):
			lifted = append(lifted, l)
		default:
			holding = append(holding, l)
		}
	}
	return lifted, holding
}

// words says what the grant allows and until when, and then the details.
func (e GrantEffect) words() (lead string, details []string) {
	g, who := e.Grant, e.Account
	if g.KeyID != nil {
		who = "The key “" + e.Keys[*g.KeyID] + "” of " + who
	}
	extra := "gets " + count(g.ExtraUnits, "extra unit")
	lifted, holding := e.limits()
	switch {
	case g.BurstTokens > 0 && len(lifted) > 0:
		atOnce := lifted[0].AtOnce() + g.BurstTokens
		if len(holding) > 0 {
			atOnce = min(atOnce, holding[0].AtOnce())
		}
		lead = who + " can burst to " + count(atOnce, "unit") + " at once " + e.period()
		if g.EndsAt != nil || g.RefillMilliPerSecond == 0 {
			lead += ", then returns to " + rate(lifted[0])
		}
		details = append(details, e.refillWords())
		for _, l := range holding {
			details = append(details, "The limit of "+rate(l)+" still holds.")
		}
		if g.ExtraUnits > 0 {
			details = append(details, "It also "+extra+" on top of the quota.")
		}
	case g.ExtraUnits > 0:
		lead = who + " " + extra + " on top of the quota " + e.period()
	default:
		lead = who + " gets a burst of " + count(g.BurstTokens, "unit") + " " + e.period()
	}
	if g.Price != nil {
		details = append(details, price(*g.Price, e.Currency)+" is billed once, in the period in which it starts.")
	}
	return lead + ".", details
}

func (e GrantEffect) refillWords() string {
	if e.Grant.RefillMilliPerSecond == 0 {
		return "The " + count(e.Grant.BurstTokens, "burst unit") + " can be spent once, and do not refill."
	}
	return "The " + count(e.Grant.BurstTokens, "burst unit") + " refill at " + humanize.Commaf(e.Grant.RefillPerSecond) + " a second."
}

func (e GrantEffect) period() string {
	g, words := e.Grant, "from now"
	when := func(t time.Time) string { return t.In(e.Zone).Format("Monday ") + When(t, e.Zone) }
	if g.StartsAt.After(g.CreatedAt) {
		words = "from " + when(g.StartsAt)
	}
	switch {
	case g.EndsAt != nil:
		return words + " until " + when(*g.EndsAt)
	case g.RefillMilliPerSecond > 0:
		return words + " until it is revoked"
	default:
		return words + " until it is used up"
	}
}

// warnings names the parts of the grant that would do nothing.
func (e GrantEffect) warnings() (warnings []string) {
	if lifted, _ := e.limits(); e.Grant.BurstTokens > 0 && len(lifted) == 0 {
		warnings = append(warnings, "The burst changes nothing: the plan "+e.Plan.Name+" has no rate limit that it lifts.")
	}
	if e.Grant.ExtraUnits > 0 && e.Plan.Quota == nil {
		warnings = append(warnings, "The extra units change nothing: the plan "+e.Plan.Name+" has no quota.")
	}
	return warnings
}

// budgetWords says what is left of a budget.
func budgetWords(b grants.Budget) string {
	return Number(b.Left) + " of " + count(b.Units, "free extra unit") + " left for " + b.MonthStart.Format("January") + " (UTC)"
}
