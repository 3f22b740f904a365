package movein

import (
	"time"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/sheet"
)

// The size of the largest file.
const (
	MaxBytes = 64 << 20
	MaxRows  = 200_000
)

// Template is a file to start from. What stands for its secrets is too short to be imported.
const Template = `account,name,plan,time_zone,billing_anchor,starts_at,manager,suspended,observe,used,key_name,key_secret,key_sha256,key_expires_at,key_cap
example-one,Example One,your-plan,Europe/Berlin,2026-01-15,,,no,no,41200,production,its secret,,,
example-one,,,,,,,,,,staging,its secret,,,10000
example-two,Example Two,your-plan,UTC,2026-03-01,,,no,no,0,production,,or its SHA-256,,
`

// The columns.
const (
	columnAccount   = "account"
	columnName      = "name"
	columnPlan      = "plan"
	columnZone      = "time_zone"
	columnAnchor    = "billing_anchor"
	columnStart     = "starts_at"
	columnManager   = "manager"
	columnSuspended = "suspended"
	columnObserve   = "observe"
	columnUsed      = "used"
	columnKeyName   = "key_name"
	columnSecret    = "key_secret"
	columnHash      = "key_sha256"
	columnExpiry    = "key_expires_at"
	columnCap       = "key_cap"
)

var format = sheet.Format{
	MaxBytes: MaxBytes, MaxRows: MaxRows,
	Columns: []sheet.Column{
		{Name: columnAccount, Also: []string{"slug", "account slug", "account id", "customer id", "partner id"}, Required: true},
		{Name: columnName, Also: []string{"account name", "customer name", "partner name", "company", "company name"}},
		{Name: columnPlan, Also: []string{"plan slug", "plan name", "tier"}},
		{Name: columnZone, Also: []string{"zone", "tz"}},
		{Name: columnAnchor, Also: []string{"anchor", "billing date", "period start", "renewal date"}},
		{Name: columnStart, Also: []string{"start", "starts", "start date"}},
		{Name: columnManager, Also: []string{"account manager", "manager email"}},
		{Name: columnSuspended, Also: []string{"is suspended"}},
		{Name: columnObserve, Also: []string{"observing"}},
		{Name: columnUsed, Also: []string{"usage", "units", "units used", "used units", "usage so far", "used so far", "usage this period"}},
		{Name: columnKeyName, Also: []string{"api key name", "key label"}},
		{Name: columnSecret, Also: []string{"secret", "key", "api key", "api secret", "token"}},
		{Name: columnHash, Also: []string{
			"sha256", "hash", "key hash", "key hashed", "hashed key", "secret sha256", "secret hash", "api key sha256", "api key hash", "api key hashed",
			"token sha256", "api secret sha256",
		}},
		{Name: columnExpiry, Also: []string{"expires at", "expires", "expiry", "expiry date", "key expires", "key expiry"}},
		{Name: columnCap, Also: []string{"cap"}},
	},
}

// File is what was read from an upload. It holds no secret, only hashes.
type File struct {
	Accounts []*listed
	Ignored  []string
	// Problems are those that reading found. Import reports them with its own.
	Problems sheet.Problems
}

// listed is what a file says about one account, over all of its rows.
type listed struct {
	Slug string
	// Row is the account's first, and Rows the one that gave each column if that is another.
	Row   int
	Rows  map[string]int `json:",omitempty"`
	Input accounts.Input
	Used  *int64      `json:",omitempty"`
	Keys  []listedKey `json:",omitempty"`
	// Unreadable is set when a cell that is about the account itself was.
	Unreadable bool `json:",omitempty"`
}

type listedKey struct {
	keys.Credential
	Row       int
	ByHash    bool       `json:",omitempty"`
	Name      string     `json:",omitempty"`
	ExpiresAt *time.Time `json:",omitempty"`
	Cap       *int64     `json:",omitempty"`
}

func (k *listedKey) column() string {
	if k.ByHash {
		return columnHash
	}
	return columnSecret
}
