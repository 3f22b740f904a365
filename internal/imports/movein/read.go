package movein

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/imports/movein/store"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/period"
	"github.com/headroom/headroom/internal/sheet"
)

// Read turns an upload into a File. It fails only if the upload as a whole
// cannot be read: problems with cells come from Import, all together.
func (s *Service) Read(ctx context.Context, actor access.Actor, upload io.Reader) (File, error) {
	if err := actor.Require(access.Administer); err != nil {
		return File{}, err
	}
	table, err := format.Read(upload)
	if err != nil {
		return File{}, err
	}
	if err := refuseStatus(table.Ignored); err != nil {
		return File{}, err
	}
	r := reader{problems: &table.Problems, secrets: map[string]int{}}
	if r.managers, err = s.managers(ctx, table.Rows); err != nil {
		return File{}, err
	}
	if r.zones, err = s.zones(ctx, table.Rows); err != nil {
		return File{}, err
	}
	file := File{Ignored: table.Ignored}
	for _, rows := range byAccount(table.Rows) {
		if table.Problems.Full() {
			break
		}
		file.Accounts = append(file.Accounts, r.account(rows))
	}
	file.Problems = table.Problems
	return file, nil
}

var statusHeader = regexp.MustCompile(
	`(?i)revoked|^(api|key|token|secret|account|is|[\W_])*(status|state|(in)?active|enabled|disabled|deactivated|deleted)(at|on|date|[\W_])*([(\[].*)?$`)

// refuseStatus keeps keys that were switched off elsewhere from coming in live.
func refuseStatus(ignored []string) error {
	if i := slices.IndexFunc(ignored, statusHeader.MatchString); i >= 0 {
		return fault.On(fault.Invalid, sheet.Field, "has the column %q, but every key that is moved in works. Remove the rows of revoked or inactive keys, and then that column", ignored[i])
	}
	return nil
}

// zones returns, by slug, the time zone of each existing account that has a date in a row without one.
func (s *Service) zones(ctx context.Context, rows []sheet.Row) (map[string]*time.Location, error) {
	var slugs []string
	for _, row := range rows {
		if row.Text(columnZone) == "" && cmp.Or(row.Text(columnAnchor), row.Text(columnStart), row.Text(columnExpiry)) != "" {
			slugs = append(slugs, slugOf(row))
		}
	}
	existing, err := store.New(s.store.DB(ctx)).AccountListBySlug(ctx, store.AccountListBySlugParams{Slugs: slugs})
	if err != nil {
		return nil, fmt.Errorf("find accounts: %w", err)
	}
	ids := make([]int64, len(existing))
	for i, row := range existing {
		ids[i] = row.ID
	}
	found, err := accounts.Load(ctx, s.store.DB(ctx), ids)
	zones := map[string]*time.Location{}
	for i := range found {
		zones[found[i].Slug] = found[i].Calendar.Zone(s.store.Now())
	}
	return zones, err
}

func slugOf(row sheet.Row) string { return strings.ToLower(row.Text(columnAccount)) }

// byAccount groups rows, in the order of each account's first.
func byAccount(rows []sheet.Row) (groups [][]sheet.Row) {
	places := map[string]int{}
	for _, row := range rows {
		slug := slugOf(row)
		if slug == "" {
			row.Reject(columnAccount, "is required in every row, also in an account's further rows")
			continue
		}
		if _, seen := places[slug]; !seen {
			places[slug], groups = len(groups), append(groups, nil)
		}
		groups[places[slug]] = append(groups[places[slug]], row)
	}
	return groups
}

// managers returns the id of each person whom the rows name, by email.
func (s *Service) managers(ctx context.Context, rows []sheet.Row) (map[string]string, error) {
	ids := map[string]string{}
	for _, row := range rows {
		ids[strings.ToLower(row.Text(columnManager))] = ""
	}
	users, err := store.New(s.store.DB(ctx)).UserListByEmail(ctx, slices.Collect(maps.Keys(ids)))
	if err != nil {
		return nil, fmt.Errorf("find managers: %w", err)
	}
	for _, user := range users {
		ids[user.Email] = strconv.FormatInt(user.ID, 10)
	}
	return ids, nil
}

type reader struct {
	problems *sheet.Problems
	managers map[string]string
	zones    map[string]*time.Location
	// secrets holds the row of each hash.
	secrets map[string]int
}

const notAManager = "must be the email of a manager or an admin"

func (r *reader) account(rows []sheet.Row) *listed {
	before := len(r.problems.Found)
	a := &listed{Slug: slugOf(rows[0]), Row: rows[0].Number}
	in, zone := &a.Input, cmp.Or(r.zones[a.Slug], time.UTC)
	in.Name, in.Plan = agreed(a, rows, columnName, text), agreed(a, rows, columnPlan, lowerText)
	if in.TimeZone = agreed(a, rows, columnZone, text); in.TimeZone != nil {
		// The account's own check reports a zone that is unknown.
		if known, err := period.LoadZone(*in.TimeZone); err == nil {
			zone = known
		}
	}
	moment := func(row sheet.Row, column string) *time.Time { return row.Time(column, zone) }
	in.BillingAnchor, in.StartsAt = agreed(a, rows, columnAnchor, moment), agreed(a, rows, columnStart, moment)
	in.Suspended, in.Observe = agreed(a, rows, columnSuspended, sheet.Row.Bool), agreed(a, rows, columnObserve, sheet.Row.Bool)
	in.ManagerID = agreed(a, rows, columnManager, r.manager)
	a.Used = agreed(a, rows, columnUsed, sheet.Row.Whole)
	a.Unreadable = len(r.problems.Found) > before
	for _, row := range rows {
		if key, ok := r.key(row, zone); ok {
			a.Keys = append(a.Keys, key)
		}
	}
	return a
}

// agreed returns what an account's rows say in a column. Each may leave it empty or repeat it.
func agreed[T comparable](a *listed, rows []sheet.Row, column string, read func(sheet.Row, string) *T) (first *T) {
	for _, row := range rows {
		switch value := read(row, column); {
		case value == nil:
		case first != nil && *value != *first:
			row.Reject(column, "differs from row %d; it is about the whole account, so give it once or the same in each row", a.rowOf(column))
		case first == nil:
			if first = value; row.Number != a.Row {
				if a.Rows == nil {
					a.Rows = map[string]int{}
				}
				a.Rows[column] = row.Number
			}
		}
	}
	return first
}

func (a *listed) rowOf(column string) int { return cmp.Or(a.Rows[column], a.Row) }

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func text(row sheet.Row, column string) *string { return optional(row.Text(column)) }

func lowerText(row sheet.Row, column string) *string {
	return optional(strings.ToLower(row.Text(column)))
}

func (r *reader) manager(row sheet.Row, column string) *string {
	email := lowerText(row, column)
	if email == nil {
		return nil
	}
	if r.managers[*email] == "" {
		row.Reject(column, notAManager)
	}
	return optional(r.managers[*email])
}

// key returns false if the row has no key, or one that is unreadable.
func (r *reader) key(row sheet.Row, zone *time.Location) (listedKey, bool) {
	secret, digits := optional(row.Raw(columnSecret)), optional(row.Raw(columnHash))
	key := listedKey{
		Row: row.Number, ByHash: digits != nil,
		Name: row.Text(columnKeyName), ExpiresAt: row.Time(columnExpiry, zone), Cap: row.Whole(columnCap),
	}
	switch {
	case secret == nil && digits == nil:
		if key.Name != "" || key.ExpiresAt != nil || key.Cap != nil {
			row.Reject(columnSecret, "or %s is required in a row that describes a key", columnHash)
		}
		return key, false
	case secret != nil && sheet.Mangled(*secret):
		row.Reject(columnSecret, "looks like a long number that a spreadsheet has rounded. Format the column as Text and paste the secrets again, or give the SHA-256")
		return key, false
	}
	var fields fault.Fields
	key.Credential = keys.Adopt(&fields, secret, digits)
	for _, field := range fields {
		row.Reject("key_"+field.Name, "%s", field.Message)
	}
	if len(fields) > 0 {
		return key, false
	}
	if other, twice := r.secrets[string(key.Hash)]; twice {
		row.Reject(key.column(), "is the same key as in row %d", other)
		return key, false
	}
	r.secrets[string(key.Hash)] = row.Number
	return key, true
}
