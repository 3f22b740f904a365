package reconcile

import (
	"strconv"
	"time"

	"github.com/headroom/headroom/internal/usage"
)

// Result is what the three checks found.
type Result struct {
	Counters   Check `json:"counters" doc:"Redis's counters against the ledger."`
	Breakdowns Check `json:"breakdowns" doc:"The periods' totals against their days, keys, endpoints, prices and grants."`
	Statements Check `json:"statements" doc:"Statements and late usage against the ledger, and against their own lines."`
}

// Check is what one check found.
type Check struct {
	Compared    int64        `json:"compared" doc:"Counters, or periods."`
	InFlight    int64        `json:"in_flight" doc:"Of those compared, the ones with usage on its way, which could not be compared exactly."`
	Different   int64        `json:"different"`
	Differences []Difference `json:"differences" doc:"The first 500."`
	Failure     string       `json:"failure" doc:"Why the check did not finish. Empty if it did."`
}

// Difference is one number that is not what it should be.
type Difference struct {
	AccountID   int64      `json:"-"`
	Account     string     `json:"account" doc:"The account's slug, if it is about one."`
	PeriodStart *time.Time `json:"period_start"`
	What        string     `json:"what"`
	Expected    string     `json:"expected" doc:"What the ledger, or the total, has."`
	Found       string     `json:"found"`
}

// Titled is a check, and what people call it.
type Titled struct {
	*Check
	// Title names the check, and Noun is the singular of what it compares.
	Title, Noun string
}

// Checks lists the checks.
func (r *Result) Checks() []Titled {
	return []Titled{
		{&r.Counters, "Redis against the ledger", "counter"},
		{&r.Breakdowns, "Totals against their breakdowns", "period"},
		{&r.Statements, "Statements against the ledger", "period"},
	}
}

// Different counts the differences of all checks.
func (r *Result) Different() int64 {
	return r.Counters.Different + r.Breakdowns.Different + r.Statements.Different
}

// Finished reports whether every check ran to its end.
func (r *Result) Finished() bool {
	return r.Counters.Failure+r.Breakdowns.Failure+r.Statements.Failure == ""
}

// add records a difference. A Period of 0 is none.
func (c *Check) add(of usage.AccountPeriod, what, expected, found string) {
	if c.Different++; len(c.Differences) == MaxListed {
		return
	}
	d := Difference{AccountID: of.Account, What: what, Expected: expected, Found: found}
	if of.Period != 0 {
		d.PeriodStart = new(time.Unix(of.Period, 0).UTC())
	}
	c.Differences = append(c.Differences, d)
}

func (c *Check) compare(of usage.AccountPeriod, what string, expected, found int64) {
	if expected != found {
		c.add(of, what, strconv.FormatInt(expected, 10), strconv.FormatInt(found, 10))
	}
}

func (c *Check) compareClasses(of usage.AccountPeriod, where string, expected, found usage.Classes) {
	c.compare(of, "Included units "+where, expected.Included, found.Included)
	c.compare(of, "Granted units "+where, expected.Granted, found.Granted)
	c.compare(of, "Overage units "+where, expected.Overage, found.Overage)
	c.compare(of, "Unbilled units "+where, expected.Unbilled, found.Unbilled)
}
