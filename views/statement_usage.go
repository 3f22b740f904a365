package views

import (
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/internal/billing/statements"
	"github.com/headroom/headroom/internal/usage/series"
)

// statedParts is how many endpoints or keys a statement's page lists by name.
const statedParts = 100

// StatementPage is a statement with the usage behind it, in the console or the portal.
type StatementPage struct {
	statements.Statement
	// List is the address of the list that it is in, under which statements have theirs.
	List string
	// Issuer is the company's name, if it has set one.
	Issuer string
	// Later holds the adjustments of its period that it does not carry.
	Later []statements.Adjustment
	// Line is the position of the line that Usage is for, or 0 for the whole period.
	Line  int
	Usage statements.Usage
}

func (p StatementPage) path() string { return p.List + "/" + id(p.ID) }

func (p StatementPage) drill(l statements.Line) string {
	return p.path() + "?line=" + id(int64(l.Position)) + "#usage"
}

// focus returns the units that the chosen line is about, and what to call them.
func (p StatementPage) focus() (units func(series.Figures) int64, name string) {
	var kind statements.LineKind
	if p.Line > 0 {
		kind = p.Lines[p.Line-1].Kind
	}
	switch kind {
	case statements.Base:
		return func(f series.Figures) int64 { return f.Included }, "Included units"
	case statements.Grant:
		return func(f series.Figures) int64 { return f.Granted }, "Granted units"
	case statements.Overage:
		return func(f series.Figures) int64 { return f.Overage }, "Overage"
	default:
		return func(f series.Figures) int64 { return f.Units }, "Usage"
	}
}

// shows reports whether a row has the units in focus. The whole period has its free calls too.
func (p StatementPage) shows(f series.Figures) bool {
	units, _ := p.focus()
	return units(f) != 0 || p.Line == 0 && f.Requests != 0
}

// days returns the days that have the units in focus.
func (p StatementPage) days() (days []series.Part) {
	for _, point := range p.Usage.Days {
		if p.shows(point.Figures) {
			days = append(days, series.Part{Name: point.Start.Format("Mon\u00a02\u00a0Jan"), Figures: point.Figures})
		}
	}
	return days
}

// focused returns the parts that have the units in focus, the smallest of very many as one.
func (p StatementPage) focused(parts []series.Part) []series.Part {
	return topOf(slices.DeleteFunc(slices.Clone(parts), func(part series.Part) bool { return !p.shows(part.Figures) }), statedParts)
}

// usageDays names the days that the tables of usage cover.
func (p StatementPage) usageDays() string {
	if p.Usage.Stretch {
		l := p.Lines[p.Line-1]
		return statements.Days(l.From, l.To, zoneOf(p.TimeZone))
	}
	return statements.Days(p.Usage.PeriodStart, p.Usage.PeriodEnd, zoneOf(p.TimeZone))
}

// usageNote explains a difference between the tables of usage and the statement.
func (p StatementPage) usageNote() string {
	switch {
	case p.Usage.Expired:
		return "Detail is kept for 25 months, so some or all of it is gone."
	case !p.Usage.PeriodStart.Equal(p.PeriodStart) || p.Kind == statements.OfAdjustments:
		return "This is the whole period that the line corrects, late usage included."
	case p.Usage.Stretch:
		return "These are whole days, so the first and the last may have units from before or after the time on this plan."
	default:
		return strings.TrimSpace(p.lineNote() + " " + p.ledgerNote())
	}
}

// lineNote says how the chosen line stands to the tables.
func (p StatementPage) lineNote() string {
	if p.Line == 0 {
		return ""
	}
	switch l := p.Lines[p.Line-1]; {
	case l.Kind == statements.Overage && l.Quantity != strconv.FormatInt(p.Overage, 10):
		return "This is all overage of the period, " + count(p.Overage, "unit") + ", of which the line has " + lineQuantity(l) + "."
	case l.Kind == statements.Grant:
		return "These are the period's units from all grants. A grant's price does not depend on its use."
	default:
		return "Only rows that have such units are listed and summed."
	}
}

// ledgerNote says how the tables, which are of today, differ from what was stated.
func (p StatementPage) ledgerNote() string {
	switch detail := p.Usage.Total; {
	case detail.Classes == p.Classes:
		return ""
	case detail.Units == p.Units:
		return "Units have changed kind since the statement, which is stated as an adjustment."
	case detail.Units < p.Units:
		return "The detail has " + count(detail.Units, "unit") + " and the statement " + Number(p.Units) +
			". Detail appears within two minutes of the usage, and units given back since are stated as an adjustment."
	default:
		return "The ledger has " + count(detail.Units, "unit") + " here and the statement " + Number(p.Units) +
			". Late usage is stated as an adjustment."
	}
}

// topOf returns the first most parts, and then all others as one.
func topOf(parts []series.Part, most int) []series.Part {
	if len(parts) <= most+1 {
		return parts
	}
	rest := series.Part{Name: count(int64(len(parts)-most), "other")}
	for _, part := range parts[most:] {
		rest.Add(part.Figures)
	}
	return append(parts[:most:most], rest)
}
