package ui

import (
	"net/url"
	"reflect"

	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/views"
)

// markBase notes in the editor's values which version of the plan they start from.
func markBase(values url.Values, plan plans.Plan) {
	values.Set("revision", revisionOf(plan))
	values.Set(views.BaseField, planValues(plan.Input()).Encode())
}

// mergePlan brings a form up to a plan that somebody has saved since it was
// opened, and returns the parts that they changed. Theirs goes into the form
// wherever its own user changed nothing; whatever was typed stays.
func mergePlan(f form, plan plans.Plan) []views.PlanDifference {
	// What can't be read of the base counts as changed by both, which keeps what was typed.
	baseValues, _ := url.ParseQuery(f.text(views.BaseField))
	theirValues := planValues(plan.Input())
	var differences []views.PlanDifference
	for _, part := range views.PlanParts() {
		base, _ := readPart(baseValues, part)
		theirs, _ := readPart(theirValues, part)
		if reflect.DeepEqual(base, theirs) {
			continue
		}
		mine, readable := readPart(f.Values, part)
		difference := views.PlanDifference{Part: part, Was: base, Is: theirs}
		if readable && (reflect.DeepEqual(mine, base) || reflect.DeepEqual(mine, theirs)) {
			f.replace(part.Prefix, theirValues)
		} else {
			difference.Contested = true
		}
		differences = append(differences, difference)
	}
	markBase(f.Values, plan)
	return differences
}

// readPart reads one part of a plan as if the rest of the form were empty.
func readPart(values url.Values, part views.PlanPart) (in plans.Input, readable bool) {
	f := form{blank()}
	f.replace(part.Prefix, values)
	return planInput(f), !f.Failed()
}
