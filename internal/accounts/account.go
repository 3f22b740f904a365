// Package accounts holds partners: which plan each is on and when, the calendar
// of its billing periods, and whether it is open.
package accounts

import (
	"time"

	"github.com/headroom/headroom/internal/period"
)

// Account is a partner.
type Account struct {
	ID   int64  `json:"id,string"`
	Slug string `json:"slug"`
	Name string `json:"name"`
	// Plan and PlanName are of the plan in force when a Service read the
	// account. Load leaves them empty: use StintAt.
	Plan     string `json:"plan"`
	PlanName string `json:"plan_name"`
	// BillingAnchor and TimeZone are as last set. Calendar says when they apply.
	BillingAnchor time.Time  `json:"billing_anchor"`
	TimeZone      string     `json:"time_zone"`
	ManagerID     *int64     `json:"manager_id,string"`
	StartsAt      time.Time  `json:"starts_at"`
	EndsAt        *time.Time `json:"ends_at"`
	Suspended     bool       `json:"suspended"`
	Observe       bool       `json:"observe"`
	Archived      bool       `json:"archived"`
	CreatedAt     time.Time  `json:"created_at"`

	Calendar period.Calendar `json:"-"`
	// Stints is the plan history with the scheduled changes, in order. It is
	// never empty, and neighbours have different plans.
	Stints []Stint `json:"-"`
}

// Stint is the time [Since, Until) that an account spends on one plan. The
// first stint dates from the account's creation, and also covers all time
// before that, since an account may start earlier than it was created.
type Stint struct {
	PlanID int64
	Since  time.Time
	// Until is zero when no change follows.
	Until time.Time
}

// StintAt returns the stint that is in force at t.
func (a *Account) StintAt(t time.Time) Stint {
	i := len(a.Stints) - 1
	for i > 0 && a.Stints[i].Since.After(t) {
		i--
	}
	return a.Stints[i]
}

// ClosedAt reports whether the account has ended by t.
func (a *Account) ClosedAt(t time.Time) bool { return a.EndsAt != nil && !t.Before(*a.EndsAt) }

// addStint applies the next plan change, in order of time. It replaces a change
// of the same instant. A change to the plan in force starts no stint, so it
// doesn't bring a new price forward.
func (a *Account) addStint(planID int64, since time.Time) {
	if n := len(a.Stints); n > 1 && a.Stints[n-1].Since.Equal(since) {
		a.Stints = a.Stints[:n-1]
	}
	last := &a.Stints[len(a.Stints)-1]
	if last.PlanID == planID {
		last.Until = time.Time{}
		return
	}
	last.Until = since
	a.Stints = append(a.Stints, Stint{PlanID: planID, Since: since})
}
