package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/headroom/headroom/internal/app"
	"github.com/headroom/headroom/internal/billing/reconcile"
)

// differencesStatus tells a run that found differences from one that failed, which exits with 1.
const differencesStatus = 2

type reconcileAll struct {
	app.Storage
	app.Redis
}

func (r *reconcileAll) Run(ctx context.Context, command *kong.Context) error {
	result, err := app.Reconcile(ctx, r.Storage, r.Redis)
	if err != nil {
		return err
	}
	for _, check := range result.Checks() {
		if _, err := fmt.Print(describe(check)); err != nil {
			return err
		}
	}
	if result.Different() > 0 {
		command.Exit(differencesStatus)
	}
	if !result.Finished() {
		return errors.New("a check did not finish")
	}
	return nil
}

func describe(check reconcile.Titled) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %d compared, %d in flight, %d different\n", check.Title, check.Compared, check.InFlight, check.Different)
	for _, d := range check.Differences {
		text.WriteString("  ")
		if d.Account != "" {
			text.WriteString(d.Account + ": ")
		}
		if d.PeriodStart != nil {
			text.WriteString("period from " + d.PeriodStart.Format(time.RFC3339) + ": ")
		}
		fmt.Fprintf(&text, "%s: %s, should be %s\n", d.What, d.Found, d.Expected)
	}
	if check.Failure != "" {
		fmt.Fprintf(&text, "  did not finish: %s\n", check.Failure)
	}
	return text.String()
}
