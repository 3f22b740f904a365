package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/headroom/headroom/internal/app"
	"github.com/headroom/headroom/internal/billing/export"
	"github.com/headroom/headroom/internal/billing/statements"
	"github.com/headroom/headroom/internal/insight/reports"
	"github.com/headroom/headroom/internal/sheet/table"
	"github.com/headroom/headroom/internal/wholefile"
)

// destination is where an export goes.
type destination struct {
	Output string `env:"-" short:"o" placeholder:"FILE" help:"The file to write. Unset: standard output."`
	Format string `env:"-" help:"csv or xlsx. Unset: what the file's name ends in, or else csv."`
}

// write leaves a whole file, or what was there before.
func (d destination) write(write func(table.Format, io.Writer) error) error {
	format, _ := table.FormatOf(d.Output)
	if d.Format != "" {
		var named bool
		if format, named = table.FormatOf("." + strings.TrimSpace(d.Format)); !named {
			return fmt.Errorf("--format must be csv or xlsx, not %q", d.Format)
		}
	}
	if format = cmp.Or(format, table.CSV); d.Output == "" {
		return write(format, os.Stdout)
	}
	if existing, err := os.Stat(d.Output); err == nil && !existing.Mode().IsRegular() {
		return fmt.Errorf("--output: %s is no regular file; leave --output out to write to standard output", d.Output)
	}
	return wholefile.Replace(d.Output, func(w io.Writer) error { return write(format, w) })
}

type exportStatements struct {
	Month     string `env:"-" placeholder:"2027-03" help:"Only this month. Unset: every month."`
	Account   string `env:"-" placeholder:"SLUG" help:"Only this account."`
	Currency  string `env:"-" placeholder:"CODE" help:"Only this currency."`
	Statement int64  `env:"-" placeholder:"NUMBER" help:"Only this statement, in place of the other filters."`
	Rows      string `env:"-" default:"lines" help:"What CSV has a row for: lines, or summary for each statement."`
	destination
	app.Storage
}

func (e *exportStatements) Run(ctx context.Context) error {
	filter := export.Filter{Filter: statements.Filter{Month: e.Month, Account: e.Account, Currency: e.Currency}, Statement: e.Statement, Rows: e.Rows}
	return e.write(func(format table.Format, w io.Writer) error {
		return app.ExportStatements(ctx, e.Storage, filter, format, w)
	})
}

type exportReport struct {
	Name   string `arg:"" help:"utilisation, overage, free-units, better-plans or calendar-months."`
	Month  string `env:"-" placeholder:"2027-03" help:"For utilisation: the periods that start in this month. Unset: the current ones."`
	From   string `env:"-" placeholder:"2027-01" help:"The first month. Unset: makes 12 months."`
	To     string `env:"-" placeholder:"2027-03" help:"The last month. Unset: this month."`
	Search string `env:"-" placeholder:"TEXT" help:"Only accounts with this in their name or slug."`
	Plan   string `env:"-" placeholder:"SLUG" help:"Only accounts that are on this plan now."`
	destination
	app.Storage
}

func (e *exportReport) Run(ctx context.Context) error {
	filter := reports.Filter{Month: e.Month, From: e.From, To: e.To, Search: e.Search, Plan: e.Plan}
	var names []string
	for _, report := range reports.All() {
		if names = append(names, report.Describe().Name); strings.EqualFold(report.Describe().Name, e.Name) {
			return e.write(func(format table.Format, w io.Writer) error {
				return app.ExportReport(ctx, e.Storage, report, filter, format, w)
			})
		}
	}
	return fmt.Errorf("there is no report %q: choose from %s", e.Name, strings.Join(names, ", "))
}
