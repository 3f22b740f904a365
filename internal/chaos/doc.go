// Package chaos holds the tests that run the real program on servers that fail.
//
// TestChaos keeps three nodes under load while a seeded schedule injects faults,
// and after each one compares the ledger with what the clients counted.
// docs/reliability.md has the method.
package chaos
