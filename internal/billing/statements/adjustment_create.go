package statements

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/billing/statements/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/period"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/postgres"
)

// maxReasonLength is the most characters in the reason of a credit or debit.
const maxReasonLength = 300

var amountPattern = regexp.MustCompile(`^[0-9]{1,15}(?:\.([0-9]{1,15}))?$`)

// AdjustmentInput asks for a credit or a debit.
type AdjustmentInput struct {
	Kind   LineKind   `json:"kind" doc:"credit lowers what the partner owes, and debit raises it."`
	Amount string     `json:"amount" doc:"A decimal above 0, in the account's currency."`
	Reason string     `json:"reason" doc:"It is printed on the statement, so the partner reads it."`
	At     *time.Time `json:"at,omitempty" doc:"A time in the period that it corrects. The default is the account's latest period so far."`
}

// Adjust adds a credit or a debit to the account's next statement. An account
// that has had its last, archived or not, gets a statement for it.
func (s *Service) Adjust(ctx context.Context, actor access.Actor, slug string, in AdjustmentInput) (Adjustment, error) {
	account, err := s.accounts.Get(ctx, actor, slug)
	if err != nil {
		return Adjustment{}, err
	}
	if err := actor.Require(access.Bill); err != nil {
		return Adjustment{}, err
	}
	made := make([]Adjustment, 1)
	err = s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		currency, err := s.lock(ctx, tx, actor, &account)
		if err != nil {
			return err
		}
		if made[0], err = in.check(&account, currency, tx.Now); err != nil {
			return err
		}
		made[0].AuthorID = postgres.NullIfZero(actor.UserID)
		if err := insertAdjustments(ctx, tx, made); err != nil {
			return err
		}
		if err := store.New(tx).ScheduleWake(ctx, store.ScheduleWakeParams{AccountID: account.ID, Currency: currency}); err != nil {
			return fmt.Errorf("schedule the adjustment: %w", err)
		}
		return change.Audit(ctx, tx, change.Entry[Adjustment]{
			Action: "adjustment.create", Subject: strconv.FormatInt(made[0].ID, 10), AccountID: account.ID, After: &made[0],
		})
	})
	return made[0], err
}

// lock reads the account again once nobody can freeze or edit it or its plans,
// and returns its currency.
func (s *Service) lock(ctx context.Context, tx *change.Tx, actor access.Actor, account *accounts.Account) (currency string, err error) {
	if err := plans.Hold(ctx, tx); err != nil {
		return "", err
	}
	if err := store.New(tx).AccountLock(ctx, account.ID); err != nil {
		return "", fmt.Errorf("lock account: %w", err)
	}
	if *account, err = s.accounts.GetByID(ctx, actor, account.ID); err != nil {
		return "", err
	}
	return s.billing.Currency(ctx, account.ID)
}

// Adjustable returns the first and the last period that an adjustment may name at now.
func Adjustable(account *accounts.Account, now time.Time) (first, last period.Period) {
	if account.ClosedAt(now) {
		now = account.EndsAt.Add(-time.Nanosecond)
	}
	first, last = account.Calendar.At(account.StartsAt), account.Calendar.At(now)
	if last.Start.Before(first.Start) {
		return first, first
	}
	return first, last
}

func (in AdjustmentInput) check(account *accounts.Account, currency string, now time.Time) (Adjustment, error) {
	if currency == "" {
		return Adjustment{}, fault.New(fault.Conflict, "The account has no currency. Give its plan a price, which may be 0.")
	}
	var problems fault.Fields
	first, named := Adjustable(account, now)
	switch {
	case in.At == nil:
	case in.At.Before(first.Start) || !in.At.Before(named.End):
		problems.Add("at", "must be in one of the account's periods so far, from %s to %s",
			first.Start.Format(time.RFC3339), named.End.Format(time.RFC3339))
	default:
		named = account.Calendar.At(*in.At)
	}
	a := newAdjustment(LineKind(strings.ToLower(strings.TrimSpace(string(in.Kind)))), account, named, currency)
	if a.Kind != Credit && a.Kind != Debit {
		problems.Add("kind", "must be credit or debit")
	}
	if a.Amount = checkAmount(&problems, strings.TrimSpace(in.Amount), currency); a.Kind == Credit {
		a.Amount = billing.Negate(a.Amount)
	}
	a.Reason = strings.TrimSpace(in.Reason)
	problems.Text("reason", a.Reason, maxReasonLength)
	return a, problems.Err()
}

func checkAmount(problems *fault.Fields, amount, currency string) string {
	match, digits := amountPattern.FindStringSubmatch(amount), billing.MinorDigits(currency)
	switch {
	case amount == "":
		problems.Add("amount", "is required")
	case match == nil:
		problems.Add("amount", "must be a decimal such as 25.00, with no sign, comma or exponent, and at most 15 digits on each side of the point")
	case billing.Equal(amount, "0"):
		problems.Add("amount", "must be more than 0")
	case digits == 0 && strings.Trim(match[1], "0") != "":
		problems.Add("amount", "must be a whole number, since %s has no decimals", currency)
	case len(strings.TrimRight(match[1], "0")) > digits:
		problems.Add("amount", "must have at most %d decimals in %s", digits, currency)
	default:
		written, _ := billing.SumIn(currency, amount) // The pattern admits only numbers.
		return written
	}
	return ""
}
