package statements

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/grants"
)

const (
	// shareDecimals is how closely a line's share of a month is written. Its amount is of the exact share.
	shareDecimals = 9
	dateLayout    = "2 Jan 2006"
)

func draftOfPeriod(p *billing.Priced, previousTotal *string) Statement {
	s := Statement{
		Kind: OfPeriod, PeriodStart: p.Period.Start, PeriodEnd: p.Period.End, Month: monthOf(p.Account, p.Period.Start),
		Requests: p.Totals.Requests, Classes: p.Totals.Classes, PreviousTotal: previousTotal,
		Amounts: Amounts{BaseAmount: p.Charges.BaseAmount, GrantsAmount: p.Charges.GrantsAmount, OverageAmount: p.Charges.OverageAmount},
	}
	for _, charge := range p.Charges.Lines {
		s.Lines = append(s.Lines, lineOfCharge(p, charge))
	}
	return s
}

// draftOfAdjustments goes under the month of now, so that no closed month changes.
func draftOfAdjustments(p *billing.Priced, waiting []Adjustment, now time.Time) Statement {
	s := Statement{Kind: OfAdjustments, Month: monthOf(p.Account, now), PeriodStart: waiting[0].PeriodStart}
	for _, a := range waiting {
		if a.PeriodStart.Before(s.PeriodStart) {
			s.PeriodStart = a.PeriodStart
		}
		if a.PeriodEnd.After(s.PeriodEnd) {
			s.PeriodEnd = a.PeriodEnd
		}
	}
	return s
}

// complete adds what both kinds of draft have: the names, the adjustments and the total.
func (s *Statement) complete(p *billing.Priced, waiting []Adjustment) error {
	s.AccountID, s.AccountName, s.PlanID, s.PlanName = p.Account.ID, p.Account.Name, p.Plan.ID, p.Plan.Name
	s.TimeZone, s.Currency = p.Account.Calendar.Zone(s.PeriodStart).String(), p.Charges.Currency
	for _, a := range waiting {
		if a.Currency != s.Currency && !billing.Equal(a.Amount, "0") {
			return fmt.Errorf("adjustment %d is in %s, but account %s is billed in %q", a.ID, a.Currency, a.Account, s.Currency)
		}
		line := lineOfAdjustment(&a, p.Account.Calendar.Zone(a.PeriodStart))
		if err := errors.Join(billing.AddTo(s.Currency, &line.Amount, a.Amount), billing.AddTo(s.Currency, &s.AdjustmentsAmount, a.Amount)); err != nil {
			return fmt.Errorf("adjustment %d: %w", a.ID, err)
		}
		s.Lines = append(s.Lines, line)
	}
	// Adding them to nothing gives each the currency's decimals, and the total.
	parts := s.Amounts
	s.Amounts = Amounts{Currency: s.Currency}
	return s.Add(parts)
}

func lineOfCharge(p *billing.Priced, c billing.Line) Line {
	line := Line{
		Kind: LineKind(c.Kind), From: p.Period.Start, To: p.Period.End, Price: &c.Price, Amount: c.Amount,
		Quantity: strings.TrimSuffix(strings.TrimRight(c.Quantity.FloatString(shareDecimals), "0"), "."),
	}
	zone := p.Account.Calendar.Zone(p.Period.Start)
	switch c.Kind {
	case billing.BaseLine:
		line.From, line.To = c.From, c.To
		line.Description = fmt.Sprintf("%s: base price, %s", p.Plans[c.PlanID].Name, Days(c.From, c.To, zone))
	case billing.GrantLine:
		grant := &p.Grants[slices.IndexFunc(p.Grants, func(g grants.Grant) bool { return g.ID == c.GrantID })]
		line.GrantID, line.Description = &grant.ID, describeGrant(grant, zone)
	case billing.OverageLine:
		line.Description = p.Plans[c.PlanID].Name + ": overage given back"
		if units := c.Quantity.Num().Int64(); units > 0 {
			line.Description = fmt.Sprintf("%s: overage, units %s to %s",
				p.Plans[c.PlanID].Name, humanize.Comma(c.Before+1), humanize.Comma(c.Before+units))
		}
	}
	return line
}

// describeGrant leaves out the reason, which is not for the partner.
func describeGrant(g *grants.Grant, zone *time.Location) string {
	var gives []string
	if g.ExtraUnits > 0 {
		gives = append(gives, humanize.Comma(g.ExtraUnits)+" extra units")
	}
	if g.BurstTokens > 0 {
		gives = append(gives, "a burst of "+humanize.Comma(g.BurstTokens))
	}
	return fmt.Sprintf("Grant of %s, from %s", strings.Join(gives, " and "), g.StartsAt.In(zone).Format(dateLayout))
}

func lineOfAdjustment(a *Adjustment, zone *time.Location) Line {
	line := Line{Kind: a.Kind, From: a.PeriodStart, To: a.PeriodEnd, Quantity: "1", AdjustmentID: &a.ID}
	line.Description = fmt.Sprintf("%s for %s: %s", a.Kind.Label(), Days(a.PeriodStart, a.PeriodEnd, zone), a.Summary())
	if a.Kind == LateUsage {
		line.Quantity = strconv.FormatInt(a.Units, 10)
	}
	return line
}

// Days writes the first and the last day that [from, to) touches.
func Days(from, to time.Time, zone *time.Location) string {
	first, last := from.In(zone), to.Add(-time.Nanosecond).In(zone)
	layout := dateLayout
	if first.Year() == last.Year() {
		layout = "2 Jan"
	}
	return first.Format(layout) + " to " + last.Format(dateLayout)
}
