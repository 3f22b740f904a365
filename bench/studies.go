//go:build linux

package main

import "context"

// study is a measurement with a table of its own, and no peer. -rows chooses it by name.
type study struct {
	name, heading, about string
	// long studies run only when -rows names them.
	long bool
	run  func(*lab, context.Context) (markdown string, err error)
}

var studies = []study{
	{name: "console", heading: "The console", about: "Every page with 100,000 accounts, and moving in", run: (*lab).timeConsole},
	{name: "statements", heading: "Freezing statements", about: "A month's end for 10,000 accounts, and ten times as many", run: (*lab).timeStatements},
	{name: "exports", heading: "Exporting statements", about: "A million lines as CSV, and ten times as many", run: (*lab).timeExports},
	{name: "size", heading: "Size", about: "Start, memory and edits, up to a million keys", run: (*lab).measureSizes},
	{name: "soak", heading: "Ten minutes at full speed", about: "What grows under load", long: true, run: (*lab).soak},
}
