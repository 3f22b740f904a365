package movein

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/imports/movein/store"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/sheet"
)

// move is a file that is being checked against what Headroom holds.
type move struct {
	tx       *change.Tx
	problems *sheet.Problems

	plans map[int64]*plans.Plan
	// named finds a plan by its slug, or by a name in lower case that no other has.
	named    map[string]*plans.Plan
	existing map[string]*accounts.Account
	grants   map[int64][]grants.Grant
	// recorded is the units that an earlier import gave each account.
	recorded map[int64]int64
	owners   map[string]keys.Owner

	batch     *accounts.Batch
	additions []*addition
	// joinsTraffic is whether usage is added to an account that may be making calls.
	joinsTraffic bool
	result       Result
}

// prepare returns what the file adds, or all that is wrong with it.
func prepare(ctx context.Context, tx *change.Tx, actor access.Actor, file File) (*move, error) {
	m := &move{tx: tx, problems: &file.Problems, batch: accounts.NewBatch(tx, actor), result: Result{Ignored: file.Ignored, Sample: []Outcome{}}}
	if err := store.New(tx).MoveInLock(ctx); err != nil {
		return nil, fmt.Errorf("wait for other imports: %w", err)
	}
	if err := m.loadPlans(ctx); err != nil {
		return nil, err
	}
	if err := m.loadExisting(ctx, file.Accounts); err != nil {
		return nil, err
	}
	for _, a := range file.Accounts {
		if m.problems.Full() {
			break
		}
		if err := m.check(ctx, a); err != nil {
			return nil, err
		}
	}
	return m, m.problems.Err()
}

func (m *move) loadPlans(ctx context.Context) error {
	if err := plans.Hold(ctx, m.tx); err != nil {
		return err
	}
	all, err := plans.Load(ctx, m.tx, nil)
	m.plans, m.named = map[int64]*plans.Plan{}, map[string]*plans.Plan{}
	for i, plan := range all {
		name := strings.ToLower(plan.Name)
		if _, shared := m.named[name]; shared {
			m.named[name] = nil
		} else {
			m.named[name] = &all[i]
		}
	}
	for i, plan := range all {
		m.plans[plan.ID], m.named[plan.Slug] = &all[i], &all[i]
	}
	return err
}

func (m *move) loadExisting(ctx context.Context, all []*listed) error {
	var slugs []string
	var hashes [][]byte
	for _, a := range all {
		slugs = append(slugs, a.Slug)
		for _, key := range a.Keys {
			hashes = append(hashes, key.Hash)
		}
	}
	rows, err := store.New(m.tx).AccountListBySlug(ctx, store.AccountListBySlugParams{Slugs: slugs, RecordingID: recordingID})
	if err != nil {
		return fmt.Errorf("find accounts: %w", err)
	}
	ids := make([]int64, len(rows))
	m.recorded, m.existing, m.grants = map[int64]int64{}, map[string]*accounts.Account{}, map[int64][]grants.Grant{}
	for i, row := range rows {
		ids[i], m.recorded[row.ID] = row.ID, row.Recorded
	}
	found, err := accounts.Load(ctx, m.tx, ids)
	if err != nil {
		return err
	}
	for i := range found {
		m.existing[found[i].Slug] = &found[i]
	}
	live, err := grants.Load(ctx, m.tx, ids, m.tx.Now)
	if err != nil {
		return err
	}
	for _, grant := range live {
		m.grants[grant.AccountID] = append(m.grants[grant.AccountID], grant)
	}
	m.owners, err = keys.Owners(ctx, m.tx, hashes)
	return err
}

// check fails only if Postgres does.
func (m *move) check(ctx context.Context, a *listed) (err error) {
	if a.Unreadable {
		return nil
	}
	add := &addition{account: m.existing[a.Slug]}
	if add.account != nil {
		m.result.Accounts.Kept++
		m.compare(a, add.account)
	} else {
		if add.account, err = m.create(ctx, a); add.account == nil {
			return err
		}
		add.created = true
		m.result.Accounts.Added++
		m.result.Statements += add.account.PeriodsDue(m.tx.Now)
	}
	for _, key := range a.Keys {
		m.checkKey(key, add)
	}
	m.checkUsage(a, add)
	if add.created || len(add.keys) > 0 || add.units > 0 {
		m.add(a, add)
	}
	return nil
}

// create returns nil if the account has a problem.
func (m *move) create(ctx context.Context, a *listed) (*accounts.Account, error) {
	in, plan := a.Input, &plans.Plan{}
	if in.Plan != nil {
		if plan = m.named[*in.Plan]; plan == nil {
			m.reject(a, columnPlan, "holds %s, which is no plan's slug, nor the name of exactly one; create the plan first", sheet.Quote(*in.Plan))
			return nil, nil
		}
		in.Plan = &plan.Slug
	}
	account, err := m.batch.Add(ctx, a.Slug, in, *plan)
	if err == nil || len(fault.From(err).Fields) == 0 {
		return account, err
	}
	for _, field := range fault.From(err).Fields {
		switch field.Name {
		case "slug":
			m.reject(a, columnAccount, "%s", field.Message)
		case "manager_id":
			m.reject(a, columnManager, notAManager)
		default:
			m.reject(a, field.Name, "%s", field.Message)
		}
	}
	return nil, nil
}

func (m *move) reject(a *listed, column, format string, args ...any) {
	m.problems.Add(a.rowOf(column), column, format, args...)
}

// compare keeps a slug that is taken from giving one partner's keys to another,
// and a cell from being passed over in silence.
func (m *move) compare(a *listed, old *accounts.Account) {
	in := a.Input
	differs := func(column string, does bool) {
		if does {
			m.reject(a, column, "differs from the account as it is now, and moving in changes no account; correct the cell or leave it empty")
		}
	}
	differs(columnName, in.Name != nil && *in.Name != old.Name)
	differs(columnPlan, in.Plan != nil && m.named[*in.Plan] != m.planOf(old))
	differs(columnZone, in.TimeZone != nil && *in.TimeZone != old.TimeZone)
	differs(columnAnchor, in.BillingAnchor != nil && !in.BillingAnchor.Equal(old.BillingAnchor))
	differs(columnStart, in.StartsAt != nil && !in.StartsAt.Equal(old.StartsAt))
	differs(columnManager, in.ManagerID != nil && (old.ManagerID == nil || *in.ManagerID != fmt.Sprint(*old.ManagerID)))
	differs(columnSuspended, in.Suspended != nil && *in.Suspended != old.Suspended)
	differs(columnObserve, in.Observe != nil && *in.Observe != old.Observe)
}

func (m *move) planOf(account *accounts.Account) *plans.Plan {
	return m.plans[account.StintAt(m.tx.Now).PlanID]
}

func (m *move) checkKey(key listedKey, add *addition) {
	if owner, known := m.owners[string(key.Hash)]; known {
		if m.result.Keys.Kept++; owner.AccountID != add.account.ID {
			m.problems.Add(key.Row, key.column(), "is already a key of another account, or was in the past")
			return
		}
		const differs = "differs from the key as it is now, and moving in changes no key; correct the cell or leave it empty"
		if key.ExpiresAt != nil && !owner.Expires(*key.ExpiresAt) {
			m.problems.Add(key.Row, columnExpiry, differs)
		}
		if key.Cap != nil && (owner.Cap == nil || *key.Cap != *owner.Cap) {
			m.problems.Add(key.Row, columnCap, differs)
		}
		return
	}
	var fields fault.Fields
	in := keys.Input{Name: cmp.Or(key.Name, "Moved in"), ExpiresAt: key.ExpiresAt, Cap: key.Cap}
	add.keys = append(add.keys, new(keys.NewAdoption(&fields, in, key.Credential, m.tx.Now)))
	for _, field := range fields {
		m.problems.Add(key.Row, "key_"+field.Name, "%s", field.Message)
	}
}

func (m *move) checkUsage(a *listed, add *addition) {
	if a.Used == nil {
		return
	}
	var fields fault.Fields
	fields.Units(columnUsed, *a.Used)
	switch recorded := m.recorded[add.account.ID]; {
	case len(fields) > 0:
		m.reject(a, columnUsed, "%s", fields[0].Message)
	case recorded > 0 && recorded != *a.Used:
		m.reject(a, columnUsed, "differs from the %d units that were moved in before; that happens once for an account, so leave it empty and record the rest as usage", recorded)
	case recorded > 0:
		m.result.Usage.Kept++
	case *a.Used > 0:
		terms := m.termsOf(add.account)
		if terms.Closed {
			m.reject(a, columnUsed, "has no period to go in: the account is closed or has not started")
		} else if add.created && a.Input.BillingAnchor == nil {
			m.reject(a, columnUsed, "needs %s for a new account: without it a whole period starts now, and the usage would count against that one", columnAnchor)
		}
		if add.units = *a.Used; add.units > terms.Quota {
			m.result.OverQuota++
		}
	}
}
