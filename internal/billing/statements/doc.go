// Package statements freezes each billing period as a numbered statement, and
// corrects it afterwards only by adjustments.
//
// For any period, its statement and its late-usage adjustments together hold
// the ledger's units exactly once, and their overage amounts sum to what
// billing.Price makes of the ledger. The one exception is a period that has a
// row in late_usage_hints, whose adjustment is about to be made.
//
// Triggers keep two work lists, so that finding nothing to do costs two index
// probes: statement_schedule has each account's next period, and
// late_usage_hints the periods that were written to after their end. Accounts
// are worked in batches, each one transaction under one lock that all nodes
// share. That lock makes the numbers gapless and a second freezer harmless.
package statements
