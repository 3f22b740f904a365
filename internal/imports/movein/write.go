package movein

import (
	"context"
	"strconv"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/enforce/policy"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/usage"
)

const (
	// recordingID makes an account's usage so far count once.
	recordingID = "move-in"
	sampleSize  = 50
)

// addition is what is new about one account. A new account has id 0 until it is written.
type addition struct {
	account *accounts.Account
	created bool
	keys    []*keys.Adoption
	units   int64
}

// audited is an addition as the audit log has it.
type audited struct {
	// Account is absent if it existed.
	Account *accounts.Account `json:"account,omitempty"`
	KeyIDs  []string          `json:"key_ids,omitempty"`
	Units   int64             `json:"units,omitempty"`
}

func (m *move) add(a *listed, add *addition) {
	account, r := add.account, &m.result
	if account.Archived {
		m.reject(a, columnAccount, "is archived, so nothing can be added to it")
	}
	m.additions = append(m.additions, add)
	r.Affected++
	r.Keys.Added += len(add.keys)
	if add.units > 0 {
		r.Usage.Added++
		r.Units += add.units
		m.joinsTraffic = m.joinsTraffic || !add.created
	}
	if len(r.Sample) < sampleSize {
		current := account.Calendar.At(m.tx.Now)
		r.Sample = append(r.Sample, Outcome{
			Account: account.Slug, Name: account.Name, Created: add.created, Plan: m.planOf(account).Slug,
			TimeZone: account.TimeZone, PeriodStart: current.Start.UTC(), PeriodEnd: current.End.UTC(), Keys: len(add.keys), Units: add.units,
		})
	}
}

func (m *move) termsOf(account *accounts.Account) *policy.Terms {
	return policy.TermsAt(*account, *m.planOf(account), m.grants[account.ID], m.tx.Now.UnixMilli(), 0)
}

func (m *move) write(ctx context.Context) error {
	if err := m.batch.Insert(ctx); err != nil {
		return err
	}
	var adoptions []*keys.Adoption
	var entries []usage.Entry
	for _, add := range m.additions {
		for _, key := range add.keys {
			key.AccountID = add.account.ID
		}
		adoptions = append(adoptions, add.keys...)
		if add.units > 0 {
			terms := m.termsOf(add.account)
			entries = append(entries, usage.Entry{
				Origin: usage.Origin{Account: add.account.ID, Period: terms.Period, Minute: m.tx.Now.Unix() / 60},
				Tariff: terms.Tariff, Allowances: terms.Allowances, Unclassed: add.units,
			})
		}
	}
	if err := keys.AdoptMany(ctx, m.tx, adoptions); err != nil {
		return err
	}
	if err := m.audit(ctx); err != nil {
		return err
	}
	// Last, because flushes of these accounts' calls wait from here until the commit.
	return usage.RecordMany(ctx, m.tx, recordingID, "Usage so far when moving in", entries)
}

// audit writes one entry for each account, which is what its timeline shows.
func (m *move) audit(ctx context.Context) error {
	entries := make([]change.Entry[audited], len(m.additions))
	for i, add := range m.additions {
		after := audited{Units: add.units}
		if add.created {
			after.Account = add.account
		}
		for _, key := range add.keys {
			after.KeyIDs = append(after.KeyIDs, strconv.FormatInt(key.ID, 10))
		}
		entries[i] = change.Entry[audited]{Action: "account.move_in", Subject: add.account.Slug, AccountID: add.account.ID, After: &after}
	}
	return change.AuditMany(ctx, m.tx, entries)
}
