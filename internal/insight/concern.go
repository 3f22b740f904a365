package insight

import (
	"slices"
	"time"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/insight/forecast"
	"github.com/headroom/headroom/internal/usage/series"
)

// Kind is a reason that an account needs somebody. The values are stored.
type Kind string

// The kinds.
const (
	OutOfUnits     Kind = "out_of_units"
	Throttled      Kind = "throttled"
	RunningOut     Kind = "running_out"
	RequestWaiting Kind = "request_waiting"
	GrantEnding    Kind = "grant_ending"
	UsageStopped   Kind = "usage_stopped"
	UsageJumped    Kind = "usage_jumped"
	InOverage      Kind = "in_overage"
)

// Kinds lists every kind, the most urgent first.
func Kinds() []Kind {
	return []Kind{OutOfUnits, Throttled, RunningOut, RequestWaiting, GrantEnding, UsageStopped, UsageJumped, InOverage}
}

const (
	// throttledFor is how long after its last refusal an account counts as throttled.
	throttledFor = 15 * time.Minute
	// EndingWithin is how near its end a grant is about to end.
	EndingWithin = 72 * time.Hour
)

// Concern is one reason that one account needs somebody.
type Concern struct {
	Kind        Kind            `json:"kind" enum:"out_of_units,throttled,running_out,request_waiting,grant_ending,usage_stopped,usage_jumped,in_overage"`
	Account     string          `json:"account" doc:"The account's slug."`
	AccountName string          `json:"account_name"`
	At          *time.Time      `json:"at,omitempty" doc:"out_of_units: the period's end. throttled: the last refusal. running_out: when calls will be refused, or else billed as overage. request_waiting: when it was made. grant_ending: its end."`
	Refusal     *series.Refusal `json:"refusal,omitempty" doc:"For throttled: the limit that refused most in about the last hour."`
	Shift       *forecast.Shift `json:"shift,omitempty" doc:"For usage_stopped and usage_jumped."`
	Request     *grants.Request `json:"request,omitempty"`
	Grant       *grants.Grant   `json:"grant,omitempty"`
	Refusing    bool            `json:"refusing,omitempty" doc:"For running_out: calls will be refused, and not just billed as overage."`

	Outlook *Outlook `json:"-"`
	// rank is lowest for the most urgent of a kind.
	rank int64
}

// Open reports whether the account is neither suspended nor closed.
func (o *Outlook) Open(now time.Time) bool { return !o.Account.Suspended && !o.Account.ClosedAt(now) }

func (o *Outlook) concern(kind Kind, at *time.Time, rank int64) Concern {
	return Concern{Kind: kind, Account: o.Account.Slug, AccountName: o.Account.Name, At: at, Outlook: o, rank: rank}
}

// quotaConcerns puts those who will be refused before those who will only pay more.
func (o *Outlook) quotaConcerns() []Concern {
	const billedOnly = 1 << 40
	a, f, refused := o.Allowance, &o.Forecast, o.RefusedByReason[client.QuotaExceeded]
	switch {
	case a != nil && a.Exhausted():
		if o.Units == 0 && refused == 0 {
			return nil
		}
		return []Concern{o.concern(OutOfUnits, &o.PeriodEnd, -refused)}
	case f.RefusedAt != nil:
		c := o.concern(RunningOut, f.RefusedAt, f.RefusedAt.Unix())
		c.Refusing = true
		return []Concern{c}
	case a != nil && a.Total == 0:
		// On a plan that bills from the first unit, overage is no news.
		return nil
	case a != nil && a.Left == 0:
		return []Concern{o.concern(InOverage, nil, -o.Overage)}
	case f.RunsOutAt != nil:
		return []Concern{o.concern(RunningOut, f.RunsOutAt, billedOnly+f.RunsOutAt.Unix())}
	default:
		return nil
	}
}

// throttleConcerns finds none if a burst or another plan has begun since the last refusal.
func (o *Outlook) throttleConcerns(last, now time.Time) []Concern {
	stint := o.Account.StintAt(now)
	relieved := stint != o.Account.Stints[0] && !stint.Since.Before(last) ||
		slices.ContainsFunc(o.Grants, func(g billing.LiveGrant) bool { return g.BurstTokens > 0 && !g.StartsAt.Before(last) })
	i := slices.IndexFunc(o.RecentRefusals, func(r series.Refusal) bool { return r.Reason == client.RateLimited && r.Refused > 0 })
	if i < 0 || relieved || now.Sub(last) > throttledFor {
		return nil
	}
	c := o.concern(Throttled, &last, -o.RecentRefusals[i].Refused)
	c.Refusal = &o.RecentRefusals[i]
	return []Concern{c}
}

func (o *Outlook) shiftConcerns() []Concern {
	kind := UsageStopped
	shift, found := forecast.Stopped(o.history)
	if !found {
		kind = UsageJumped
		if shift, found = forecast.Jumped(o.history); !found {
			return nil
		}
	}
	c := o.concern(kind, nil, -max(shift.Units-shift.Usual, shift.Usual-shift.Units))
	c.Shift = &shift
	return []Concern{c}
}
