// Package usage is the ledger: the record in Postgres of every unit that was
// allowed and every call that was refused.
//
// Usage arrives as numbered batches of entries, each batch on a lane. Apply
// takes a lane's batches in one transaction and remembers the last number, so
// a batch counts once however often, and by whom, it is delivered.
//
// A counter that enforcement needs has a working copy in Redis, which is a
// base taken from here plus what that copy counted itself. Each copy has a
// generation, and each row knows how much its newest generation counted, so
// the base can be replaced at any time and any number of times.
package usage
