package policy

import (
	"sync/atomic"
	"time"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/period"
	"github.com/headroom/headroom/internal/usage"
)

// Account is an account's place in the cache. It stays the same through edits.
type Account struct {
	ID     int64
	cache  *Cache
	record atomic.Pointer[accountRecord]
	// terms are the latest that were asked for, if any were.
	terms atomic.Pointer[Terms]
	// Tab is the latest that this node had a call weighed on, or nil.
	Tab    atomic.Pointer[Tab]
	Memory Memory
}

// accountRecord is no more of an account than decisions need, as a node holds every one.
type accountRecord struct {
	id                           int64
	slug                         string
	startsAt                     time.Time
	endsAt                       *time.Time
	suspended, observe, archived bool
	calendar                     period.Calendar
	stints                       []accounts.Stint
	grants                       []grants.Grant
}

func newRecord(a *accounts.Account, grants []grants.Grant) *accountRecord {
	return &accountRecord{a.ID, a.Slug, a.StartsAt, a.EndsAt, a.Suspended, a.Observe, a.Archived, a.Calendar, a.Stints, grants}
}

// history returns as much of the account as tells its plan and price at any time.
func (r *accountRecord) history() *accounts.Account {
	return &accounts.Account{Calendar: r.calendar, Stints: r.stints}
}

// Terms returns the terms of a key's calls at now. Key 0 has no grants of its own.
func (a *Account) Terms(now, key int64) *Terms {
	record, terms := a.record.Load(), a.terms.Load()
	if outdated := terms == nil || terms.record != record; outdated || !terms.holdAt(now) {
		plan, _ := a.cache.plans.Load(record.history().StintAt(time.UnixMilli(now)).PlanID)
		next := record.terms(plan, now)
		// Settling looks into the past, and must not push out the present.
		if outdated || now >= terms.From {
			a.terms.CompareAndSwap(terms, next)
		}
		terms = next
	}
	return terms.forKey(key)
}

// LeftPlan reports whether the account has changed plan since terms of its own, within their period.
func (a *Account) LeftPlan(terms *Terms) bool {
	until := terms.record.history().StintAt(time.UnixMilli(terms.From)).Until
	// A change that is about to come may have come by another node's clock.
	return !until.IsZero() && until.UnixMilli() < terms.PeriodEnd && until.Before(a.cache.now().Add(time.Minute))
}

// Key is what a secret stands for.
type Key struct {
	ID      int64
	Account *Account
	// Until is when the secret stops working, in Unix milliseconds, or Never.
	Until   int64
	Revoked bool
	// Counted is whether the key's units count against Cap, which may be usage.Unlimited.
	Counted bool
	Cap     int64
}

// storedKey is a Key so small that, with its hash, it fills one line of a processor's cache.
type storedKey struct {
	id      int64
	account *Account
	// bounds is unbounded for most keys.
	bounds           *keyBounds
	edition          int32
	revoked, counted bool
}

type keyBounds struct{ until, cap int64 }

var unbounded = keyBounds{Never, usage.Unlimited}

func (k storedKey) key() Key {
	return Key{ID: k.id, Account: k.account, Until: k.bounds.until, Revoked: k.revoked, Counted: k.counted, Cap: k.bounds.cap}
}
