package accounts

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/period"
)

// maxNameLength is the most characters in an account's name.
const maxNameLength = 200

// Input is what a Put names. A nil field keeps its value, or takes its default
// in a new account.
type Input struct {
	Name          *string    `json:"name,omitempty" doc:"Required for a new account."`
	Plan          *string    `json:"plan,omitempty" doc:"A plan's slug, required for a new account. Later, use a plan change."`
	BillingAnchor *time.Time `json:"billing_anchor,omitempty" doc:"Any period boundary; the default is now. A change takes effect at the next boundary."`
	TimeZone      *string    `json:"time_zone,omitempty" doc:"An IANA name; the default is UTC. A change takes effect at the next boundary."`
	ManagerID     *string    `json:"manager_id,omitempty" nullable:"true" doc:"The id of a manager or an admin; null for nobody."`
	StartsAt      *time.Time `json:"starts_at,omitempty" doc:"When billing starts; the default is now. Past periods get statements at once, unless it is over a year before the account is added."`
	EndsAt        *time.Time `json:"ends_at,omitempty" nullable:"true" doc:"When the account closes; null for never."`
	Suspended     *bool      `json:"suspended,omitempty"`
	Observe       *bool      `json:"observe,omitempty" doc:"Let calls over a limit pass, and record them. Only admins may change it."`

	// ClearManager and ClearEndsAt remove the value. In JSON, null sets them.
	ClearManager bool `json:"-"`
	ClearEndsAt  bool `json:"-"`
}

// UnmarshalJSON tells a null from a field that is left out.
func (in *Input) UnmarshalJSON(data []byte) error {
	type plain Input
	if err := json.Unmarshal(data, (*plain)(in)); err != nil {
		return err
	}
	var raw struct {
		ManagerID json.RawMessage `json:"manager_id"`
		EndsAt    json.RawMessage `json:"ends_at"`
	}
	if err := json.Unmarshal(data, &raw); err != nil {
		return err
	}
	null := []byte("null")
	in.ClearManager, in.ClearEndsAt = bytes.Equal(raw.ManagerID, null), bytes.Equal(raw.EndsAt, null)
	return nil
}

// newAccount returns the account that the input makes at now, with the defaults
// for what it leaves out, and the problems that need no database to find.
func (in Input) newAccount(slug string, now time.Time) (Account, fault.Fields) {
	var problems fault.Fields
	problems.Slug("slug", slug)
	account, rule := in.applied(&problems, Account{
		Slug: slug, StartsAt: now.Truncate(time.Second), CreatedAt: now,
		Calendar: period.New(period.Rule{Anchor: now, Zone: time.UTC}),
	})
	if len(problems) == 0 {
		account.setCalendar(period.New(rule))
	}
	return account, problems
}

// applied returns the account with the input in place, and the rule that its
// calendar is to follow. It reports the problems that need no database to find.
func (in Input) applied(problems *fault.Fields, account Account) (Account, period.Rule) {
	if in.Name != nil {
		account.Name = strings.TrimSpace(*in.Name)
	}
	problems.Text("name", account.Name, maxNameLength)
	if in.Plan != nil {
		account.Plan = strings.TrimSpace(*in.Plan)
	}
	if account.Plan == "" {
		problems.Add("plan", "is required")
	}
	if in.Suspended != nil {
		account.Suspended = *in.Suspended
	}
	if in.Observe != nil {
		account.Observe = *in.Observe
	}
	if in.ClearManager {
		account.ManagerID = nil
	} else if in.ManagerID != nil {
		id, err := strconv.ParseInt(strings.TrimSpace(*in.ManagerID), 10, 64)
		if err != nil {
			problems.Add("manager_id", notAManager)
		}
		account.ManagerID = &id
	}
	in.applyDates(problems, &account)
	return account, in.appliedRule(problems, account.Calendar.Latest().Rule)
}

const notAManager = "must be the id of a manager or an admin"

func (in Input) applyDates(problems *fault.Fields, account *Account) {
	if in.StartsAt != nil {
		problems.Time("starts_at", *in.StartsAt)
		account.StartsAt = in.StartsAt.UTC().Truncate(time.Second)
	}
	if in.ClearEndsAt {
		account.EndsAt = nil
	} else if in.EndsAt != nil {
		problems.Time("ends_at", *in.EndsAt)
		account.EndsAt = new(in.EndsAt.UTC().Truncate(time.Millisecond))
	}
	switch {
	case account.EndsAt == nil || !account.EndsAt.Before(account.StartsAt):
	case in.EndsAt != nil:
		problems.Add("ends_at", "must not be before the account starts, at %s", account.StartsAt.Format(time.RFC3339))
	default:
		problems.Add("starts_at", "must not be after the account ends, at %s", account.EndsAt.Format(time.RFC3339))
	}
}

func (in Input) appliedRule(problems *fault.Fields, rule period.Rule) period.Rule {
	if in.BillingAnchor != nil {
		problems.Time("billing_anchor", *in.BillingAnchor)
		rule.Anchor = *in.BillingAnchor
	}
	if in.TimeZone != nil {
		var err error
		if rule.Zone, err = period.LoadZone(strings.TrimSpace(*in.TimeZone)); err != nil {
			problems.Add("time_zone", "must be an IANA time zone, with its capital letters, such as Europe/Berlin or UTC")
		}
	}
	return rule
}
