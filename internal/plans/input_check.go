package plans

import (
	"cmp"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/fault"
)

// Bounds on a plan.
const (
	MaxLimits        = 4
	MaxWindowSeconds = 366 * 24 * 60 * 60
	MaxLogLimit      = 100_000
	MaxNameLength    = 200
)

// Names that headers use for what is not a rate limit. No limit may have them.
const (
	QuotaName  = "quota"
	KeyCapName = "key_cap"
)

// limitName needs no escaping in a header or in a structured-field string.
var limitName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9 _./:-]{0,62}$`)

// checked returns the plan that the input describes, with defaults filled in,
// and reports the problems that can be found without the database.
func (in Input) checked(problems *fault.Fields) Plan {
	plan := Plan{
		Name:      strings.TrimSpace(in.Name),
		Limits:    checkedLimits(problems, in.Limits),
		PrivateTo: strings.TrimSpace(in.PrivateTo),
	}
	problems.Text("name", plan.Name, MaxNameLength)
	if in.Quota != nil {
		plan.Quota = new(in.Quota.checked(problems))
	}
	if in.Price != nil {
		plan.Price = new(in.Price.checked(problems))
	}
	if plan.PrivateTo != "" {
		problems.Slug("private_to", plan.PrivateTo)
	}
	return plan
}

func checkedLimits(problems *fault.Fields, given []Limit) []Limit {
	if len(given) > MaxLimits {
		problems.Add("limits", "must hold at most %d limits", MaxLimits)
		return nil
	}
	limits := make([]Limit, 0, len(given))
	for i, limit := range given {
		field := fmt.Sprintf("limits[%d].", i)
		limit = limit.checked(problems, field)
		if j := slices.IndexFunc(limits, limit.sharesName); j >= 0 {
			problems.Add(field+"name", "is already the name of limits[%d]", j)
		}
		if j := slices.IndexFunc(limits, limit.sharesCounter); j >= 0 {
			problems.Add(field+"window_seconds", "is the same as in limits[%d], with the same algorithm, scope and shadow flag; keep only the stricter of the two", j)
		}
		limits = append(limits, limit)
	}
	return limits
}

func (l Limit) sharesName(other Limit) bool { return strings.EqualFold(l.Name, other.Name) }

func (l Limit) sharesCounter(other Limit) bool {
	return l.WindowSeconds == other.WindowSeconds && l.Algorithm == other.Algorithm &&
		l.Scope == other.Scope && l.Shadow == other.Shadow
}

func (l Limit) checked(problems *fault.Fields, field string) Limit {
	l.Name = strings.TrimSpace(l.Name)
	l.Algorithm = choice(problems, field+"algorithm", l.Algorithm, Sliding, Fixed, Log, Bucket)
	l.Scope = choice(problems, field+"scope", l.Scope, ScopeAccount, ScopeKey)
	switch {
	case !limitName.MatchString(l.Name):
		problems.Add(field+"name", "is sent in headers, so it must be 1 to 63 ASCII letters, digits, spaces or _ . / : -, and start with a letter or digit")
	case strings.EqualFold(l.Name, QuotaName), strings.EqualFold(l.Name, KeyCapName):
		problems.Add(field+"name", "can't be %s or %s, which headers use for other things", QuotaName, KeyCapName)
	}

	before := len(*problems)
	problems.Units(field+"limit", l.Limit)
	if l.WindowSeconds < 1 || l.WindowSeconds > MaxWindowSeconds {
		problems.Add(field+"window_seconds", "must be from 1 to 31,622,400 (366 days)")
	}
	if l.Algorithm == Log && l.Limit > MaxLogLimit {
		problems.Add(field+"limit", "must be at most 100,000 with the log algorithm; use sliding for more")
	}
	switch {
	case l.Algorithm == Bucket && l.Capacity == nil:
		l.Capacity = new(l.Limit)
	case l.Algorithm == Bucket:
		problems.Units(field+"capacity", *l.Capacity)
		if len(*problems) == before && !l.refillsInTime() {
			problems.Add(field+"capacity", "must refill from empty within 366 days; lower it or raise the limit")
		}
	case l.Capacity != nil:
		problems.Add(field+"capacity", "is only for the bucket algorithm")
	}
	return l
}

// refillsInTime reports whether capacity × window ÷ limit ≤ MaxWindowSeconds.
func (l Limit) refillsInTime() bool {
	needed := new(big.Int).Mul(big.NewInt(*l.Capacity), big.NewInt(l.WindowSeconds))
	return needed.Cmp(new(big.Int).Mul(big.NewInt(l.Limit), big.NewInt(MaxWindowSeconds))) <= 0
}

func (q Quota) checked(problems *fault.Fields) Quota {
	problems.Units("quota.units", q.Units)
	q.Overage = choice(problems, "quota.overage", q.Overage, Block, Bill)
	if q.OverageCeiling != nil {
		problems.Units("quota.overage_ceiling", *q.OverageCeiling)
		if q.Overage == Block {
			problems.Add("quota.overage_ceiling", "is only for overage that is billed")
		}
	}
	return q
}

// choice returns the option that was given, in any letter case. The first is the default.
func choice[T ~string](problems *fault.Fields, field string, given T, options ...T) T {
	chosen := cmp.Or(T(strings.ToLower(strings.TrimSpace(string(given)))), options[0])
	if !slices.Contains(options, chosen) {
		names := make([]string, len(options))
		for i, option := range options {
			names[i] = string(option)
		}
		problems.Add(field, "must be one of %s", strings.Join(names, ", "))
	}
	return chosen
}
