package ui

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/views"
)

// planValues fills the editor. planInput reads the same plan back from it.
func planValues(plan plans.Input) url.Values {
	v := url.Values{}
	v.Set("name", plan.Name)
	v.Set("private_to", plan.PrivateTo)
	for row, limit := range plan.Limits {
		v.Set(views.LimitField(row, "name"), limit.Name)
		v.Set(views.LimitField(row, "limit"), views.Number(limit.Limit))
		v.Set(views.LimitField(row, "window_seconds"), views.Number(limit.WindowSeconds))
		v.Set(views.LimitField(row, "algorithm"), string(limit.Algorithm))
		v.Set(views.LimitField(row, "scope"), string(limit.Scope))
		// A capacity that follows the limit stays empty, so that it follows an edit too.
		if limit.AtOnce() != limit.Limit {
			v.Set(views.LimitField(row, "capacity"), optionalNumber(limit.Capacity))
		}
		v.Set(views.LimitField(row, "shadow"), checkbox(limit.Shadow))
	}
	if quota := plan.Quota; quota != nil {
		v.Set("quota.units", views.Number(quota.Units))
		v.Set("quota.overage", string(quota.Overage))
		v.Set("quota.overage_ceiling", optionalNumber(quota.OverageCeiling))
	}
	if price := plan.Price; price != nil {
		v.Set("price.currency", price.Currency)
		v.Set("price.base", price.Base)
		v.Set("price.overage_per_unit", price.OveragePerUnit)
		for row, tier := range price.OverageTiers {
			v.Set(views.TierField(row, "up_to"), optionalNumber(tier.UpTo))
			v.Set(views.TierField(row, "per_unit"), tier.PerUnit)
		}
	}
	return v
}

func revisionOf(plan plans.Plan) string { return strconv.FormatInt(plan.Revision, 10) }

// replace puts other values in place of the inputs whose names start with prefix.
func (f form) replace(prefix string, with url.Values) {
	for _, values := range []url.Values{f.Values, with} {
		for name := range values {
			if strings.HasPrefix(name, prefix) {
				f.Values.Set(name, with.Get(name))
			}
		}
	}
}

// planInput reads all of a plan but its overrides and revision.
func planInput(f form) plans.Input {
	in := plans.Input{Name: f.text("name"), PrivateTo: f.text("private_to"), Quota: quotaInput(f), Price: priceInput(f)}
	rows := f.closeGaps(plans.MaxLimits, views.LimitField, []string{"name", "limit", "window_seconds"}, "algorithm", "scope", "capacity", "shadow")
	for row := range rows {
		in.Limits = append(in.Limits, plans.Limit{
			Name:          f.text(views.LimitField(row, "name")),
			Limit:         f.whole(views.LimitField(row, "limit")),
			WindowSeconds: f.whole(views.LimitField(row, "window_seconds")),
			Algorithm:     plans.Algorithm(f.text(views.LimitField(row, "algorithm"))),
			Scope:         plans.Scope(f.text(views.LimitField(row, "scope"))),
			Capacity:      f.optionalWhole(views.LimitField(row, "capacity")),
			Shadow:        f.checked(views.LimitField(row, "shadow")),
		})
	}
	return in
}

func quotaInput(f form) *plans.Quota {
	if f.text("quota.units")+f.text("quota.overage_ceiling") == "" {
		return nil
	}
	return &plans.Quota{
		Units: f.whole("quota.units"), Overage: plans.Overage(f.text("quota.overage")),
		OverageCeiling: f.optionalWhole("quota.overage_ceiling"),
	}
}

func priceInput(f form) *plans.Price {
	price := plans.Price{
		Currency: f.text("price.currency"), Base: orZero(f.decimal("price.base")),
		OveragePerUnit: orZero(f.decimal("price.overage_per_unit")),
	}
	for row := range f.closeGaps(plans.MaxTiers, views.TierField, []string{"up_to", "per_unit"}) {
		price.OverageTiers = append(price.OverageTiers, plans.Tier{
			UpTo: f.optionalWhole(views.TierField(row, "up_to")), PerUnit: orZero(f.decimal(views.TierField(row, "per_unit"))),
		})
	}
	if price.OveragePerUnit != "" && price.OverageTiers != nil {
		f.Reject("price.overage_per_unit", "must be empty when there are tiers")
	}
	if price.Currency+price.Base+price.OveragePerUnit == "" && price.OverageTiers == nil {
		return nil
	}
	return &price
}

// closeGaps moves the rows in use to the top, so that a row's number is its
// index in the input and errors land on it, and returns how many there are. A
// row is in use if any of its telling inputs holds something.
func (f form) closeGaps(rows int, field func(row int, name string) string, telling []string, others ...string) (used int) {
	for row := range rows {
		if !slices.ContainsFunc(telling, func(name string) bool { return f.text(field(row, name)) != "" }) {
			continue
		}
		for _, name := range slices.Concat(telling, others) {
			value := f.Values.Get(field(row, name))
			f.Values.Set(field(row, name), "")
			f.Values.Set(field(used, name), value)
		}
		used++
	}
	return used
}
