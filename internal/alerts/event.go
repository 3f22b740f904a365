package alerts

import (
	"slices"
	"time"
)

// Type is a kind of event. The values are stored, and sent to receivers.
type Type string

// The types.
const (
	QuotaThreshold  Type = "quota.threshold"
	QuotaForecast   Type = "quota.forecast"
	Throttled       Type = "throttling.sustained"
	GrantStarted    Type = "grant.started"
	GrantEnding     Type = "grant.ending"
	BurstRequested  Type = "burst.requested"
	BurstAnswered   Type = "burst.answered"
	KeyExpiring     Type = "key.expiring"
	StatementFrozen Type = "statement.frozen"
	// Test is sent only on request, to one receiver.
	Test Type = "test"
)

// MailTypes lists the types that people can get by email.
func MailTypes() []Type {
	return []Type{QuotaThreshold, QuotaForecast, Throttled, GrantStarted, GrantEnding, BurstRequested, BurstAnswered, KeyExpiring}
}

// WebhookTypes lists the types that a webhook can get.
func WebhookTypes() []Type { return slices.Concat(MailTypes(), []Type{StatementFrozen}) }

// Event is something that has happened to an account.
type Event struct {
	AccountID int64
	Type      Type
	// Key names the cause, such as a grant's id. Of the events with the same
	// account, type and key, only the first is raised.
	Key string
	// Data is the one that the type's data names. Partners see all of it.
	Data Data
}

// Data is the details of an event.
type Data interface{ isData() }

// Quota is the data of QuotaThreshold and QuotaForecast.
type Quota struct {
	// Threshold is the percentage that was reached, or 0 in a forecast.
	Threshold int32 `json:"threshold,omitempty"`
	// Used is the part of Allowance that is gone. Overage is not in it.
	Used      int64 `json:"used"`
	Allowance int64 `json:"allowance"`
	// Then is "refused" or "billed": what becomes of calls past the allowance.
	Then string `json:"then"`
	// OverageCeiling is set once that much overage is used, so that no more is billed.
	OverageCeiling *int64     `json:"overage_ceiling,omitempty"`
	RunsOutAt      *time.Time `json:"runs_out_at,omitempty"`
	PeriodStart    time.Time  `json:"period_start"`
	PeriodEnd      time.Time  `json:"period_end"`
}

// The values of Quota.Then.
const (
	ThenRefused = "refused"
	ThenBilled  = "billed"
)

// Throttling is the data of Throttled.
type Throttling struct {
	Since   time.Time `json:"since"`
	Refused int64     `json:"refused"`
}

// Grant is the data of GrantStarted and GrantEnding. It has no place for a reason.
type Grant struct {
	GrantID     int64      `json:"grant_id,string"`
	KeyID       *int64     `json:"key_id,string"`
	TierName    string     `json:"tier_name"`
	BurstTokens int64      `json:"burst_tokens"`
	ExtraUnits  int64      `json:"extra_units"`
	StartsAt    time.Time  `json:"starts_at"`
	EndsAt      *time.Time `json:"ends_at"`
}

// Request is the data of BurstRequested and BurstAnswered. It has no place for a note.
type Request struct {
	RequestID int64  `json:"request_id,string"`
	TierName  string `json:"tier_name"`
	// State is waiting, approved or declined.
	State string `json:"state"`
	// Reply is what staff wrote for the partner.
	Reply   string `json:"reply"`
	GrantID *int64 `json:"grant_id,string"`
}

// Key is the data of KeyExpiring.
type Key struct {
	KeyID     int64     `json:"key_id,string"`
	Name      string    `json:"name"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Statement is the data of StatementFrozen.
type Statement struct {
	StatementID int64     `json:"statement_id,string"`
	Number      string    `json:"number"`
	PeriodStart time.Time `json:"period_start"`
	PeriodEnd   time.Time `json:"period_end"`
	Currency    string    `json:"currency"`
	Total       string    `json:"total"`
}

type noData struct{}

func (Quota) isData()      {}
func (Throttling) isData() {}
func (Grant) isData()      {}
func (Request) isData()    {}
func (Key) isData()        {}
func (Statement) isData()  {}
func (noData) isData()     {}

func convert[To, From ~string](from []From) []To {
	to := make([]To, len(from))
	for i, value := range from {
		to[i] = To(value)
	}
	return to
}
