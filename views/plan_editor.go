package views

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/insight/impact"
	"github.com/headroom/headroom/internal/plans"
)

// Addresses of the plan editor. CustomisePath takes the account's slug as "account".
const (
	AdvicePath    = "/plans/-/advice"
	CustomisePath = "/plans/-/customise"
)

// Inputs of the plan editor that are no part of a plan.
const (
	// ActionField holds Advise or Propose, and is empty to save.
	ActionField = "do"
	Advise      = "advise"
	Propose     = "propose"
	// ConfirmField holds the digest of a review that was accepted.
	ConfirmField = "confirmed"
	// BaseField and CapacityWasField hold what the editor was opened with.
	BaseField        = "base"
	CapacityWasField = "capacity_was"
)

// PlanEditor edits Plan, customises a plan for Account, or with neither makes a new plan.
type PlanEditor struct {
	Form    *Form
	Plan    *plans.Plan
	Account *accounts.Account
	// Source is the slug of the plan whose overrides the draft keeps, if any.
	Source  string
	Advisor Advisor
	// Proposed is set when the form's limits have just been proposed.
	Proposed bool
	// Overtaken is set when somebody has saved the plan meanwhile.
	Overtaken *[]PlanDifference
	Review    *PlanReview
}

// editorWords is what differs between the editor's uses.
type editorWords struct {
	back                       link
	title, about, action, save string
}

func (e *PlanEditor) words() editorWords {
	switch {
	case e.Plan != nil:
		path := PlanPath(e.Plan.Slug)
		return editorWords{
			link{e.Plan.Name, path}, "Edit plan",
			"Limits and quota apply at once to every account on the plan, and refill nothing. A new price applies from each account's next period.",
			path + "/edit", "Save plan",
		}
	case e.Account != nil:
		about := "A private copy of " + e.Account.PlanName + ", with its endpoint overrides. Saving moves the account to it at once, at the price given here."
		return editorWords{
			link{e.Account.Name, AccountPath(e.Account.Slug)}, "Customise the plan", about,
			CustomisePath + "?account=" + e.Account.Slug, "Save and move the account",
		}
	default:
		return editorWords{toPlans, "New plan", "A plan needs only a name. Endpoint overrides come after saving.", NewPlanPath, "Create plan"}
	}
}

// scheduled reports whether a change of plan will take the account off its custom one.
func (e *PlanEditor) scheduled(now time.Time) bool {
	return e.Account != nil && !e.Account.StintAt(now).Until.IsZero()
}

// PlanReview is whom a draft would hurt. Its digest confirms that draft and no other.
type PlanReview struct {
	impact.Report
	Digest string
}

// PlanPart is a part of a plan that merges as a whole when two people edit at once.
type PlanPart struct {
	Label string
	// Prefix starts the names of its inputs.
	Prefix string
	words  func(plans.Input) string
}

// PlanParts lists every part.
func PlanParts() []PlanPart {
	return []PlanPart{
		{"Name", "name", func(in plans.Input) string { return in.Name }},
		{"Rate limits", "limits[", func(in plans.Input) string {
			var limits []string
			for _, l := range in.Limits {
				limits = append(limits, l.Name+": "+rate(l)+". "+limitDetail(l))
			}
			return cmp.Or(strings.Join(limits, " "), "None")
		}},
		{"Quota", "quota.", func(in plans.Input) string { return quotaWords(in.Quota) + ". " + overageWords(in.Quota) }},
		{"Price", "price.", func(in plans.Input) string {
			return basePriceWords(in.Price) + ". " + overagePriceWords(plans.Plan{Price: in.Price, Quota: &plans.Quota{Overage: plans.Bill}})
		}},
		{"Private account", "private_to", func(in plans.Input) string { return cmp.Or(in.PrivateTo, "None") }},
	}
}

// PlanDifference is a part that somebody else changed. Was and Is hold only that part.
type PlanDifference struct {
	Part    PlanPart
	Was, Is plans.Input
	// Contested is set if the form changes the same part in another way.
	Contested bool
}

// Advisor is advice on a draft, or else what the draft still lacks, by input name.
type Advisor struct {
	Advice  plans.Advice
	Waiting map[string]string
}

// lacking says, in the form's words, what keeps the advisor waiting.
func (a Advisor) lacking() []string {
	labels := map[string]string{
		"quota.units": "Units per month", "quota.overage_ceiling": "Overage ceiling", "backend_capacity": "Backend capacity",
	}
	for row := range plans.MaxLimits {
		for name, label := range map[string]string{"name": "name", "limit": "number of units", "window_seconds": "window", "capacity": "capacity"} {
			labels[LimitField(row, name)] = "Limit " + Number(int64(row)+1) + ": its " + label
		}
	}
	var texts []string
	for name, problem := range a.Waiting {
		texts = append(texts, sentence(cmp.Or(labels[name], name)+" "+reworded(problem)))
	}
	slices.Sort(texts)
	return texts
}
