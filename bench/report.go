//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/prometheus/procfs"
)

// result is all that is known of a row.
type result struct {
	*row
	setting string
	samples []sample
	// absent says why the row was not run, and failure why it has no figures.
	absent  string
	failure error
}

func (r *result) live() bool     { return r.absent == "" && r.failure == nil }
func (r *result) measured() bool { return r != nil && r.live() && len(r.samples) > 0 }

// cause is the failure on one line, cut short, since it may quote a whole log.
func (r *result) cause() string {
	return fmt.Sprintf("%.1500s", strings.Join(strings.Fields(r.failure.Error()), " "))
}

func (r *result) sorted(m measure) []float64 {
	values := make([]float64, len(r.samples))
	for i, s := range r.samples {
		values[i] = m.of(s)
	}
	slices.Sort(values)
	return values
}

func (r *result) median(m measure) float64 {
	values := r.sorted(m)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

type results []*result

func (rs results) named(name string) *result {
	if i := slices.IndexFunc(rs, func(r *result) bool { return r.name == name }); i >= 0 {
		return rs[i]
	}
	return nil
}

func whole(value float64) string { return humanize.Comma(int64(value + 0.5)) }

func tableRow(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

// markdown returns the ratios, a table for each kind of load, and the rows that have no figures.
func (rs results) markdown() string {
	var ratios, tables, notes strings.Builder
	for _, r := range allRatios() {
		if row, over := rs.named(r.row), rs.named(r.over); row.measured() && over.measured() {
			if ratios.Len() == 0 {
				ratios.WriteString("\n### Ratios\n\n| Measure | Ratio | Must | Goal | |\n|---|--:|--:|--:|---|\n")
			}
			ratios.WriteString(tableRow(append([]string{r.title}, r.cells(row.median(r.measure)/over.median(r.measure))...)...))
		}
	}
	var table string
	for _, r := range rs {
		switch {
		case r.absent != "":
			fmt.Fprintf(&notes, "\nNot run: `%s`. %s\n", r.name, r.absent)
		case r.failure != nil:
			fmt.Fprintf(&notes, "\n**Failed**: `%s`: %s\n", r.name, r.cause())
		default:
			if r.table != table {
				table = r.table
				fmt.Fprintf(&tables, "\n### %s\n\n%s%s\n", table,
					tableRow("", "Decisions a second", "Range", "p50", "p99", "Node", "Redis", "Postgres", "Front", "Load"),
					"|---"+strings.Repeat("|--:", 4+int(parts))+"|")
			}
			tables.WriteString(tableRow(r.cells()...))
		}
	}
	return ratios.String() + tables.String() + notes.String()
}

func (r *result) cells() []string {
	title, rates := r.title, r.sorted(rate)
	if r.setting != "" {
		title += " (" + r.setting + ")"
	}
	cells := []string{
		title, whole(r.median(rate)), whole(rates[0]) + " to " + whole(rates[len(rates)-1]), whole(r.median(p50)), whole(r.median(p99)),
	}
	for p := range parts {
		cells = append(cells, fmt.Sprintf("%.1f", r.median(cpuOf(p))))
	}
	return cells
}

// hardware describes the machine and the stores.
func (l *lab) hardware(ctx context.Context) (string, error) {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return "", err
	}
	processors, cpuErr := proc.CPUInfo()
	memory, memoryErr := proc.Meminfo()
	redis := l.redis.InfoMap(ctx, "server")
	var postgres string
	err = l.postgres.QueryRow(ctx, "SELECT split_part(current_setting('server_version'), ' ', 1)").Scan(&postgres)
	if err = errors.Join(err, cpuErr, memoryErr, redis.Err()); err != nil {
		return "", err
	}
	return fmt.Sprintf("%s, %d cores shared by everything, %s; %s/%s, %s, Redis %s, Postgres %s",
		processors[0].ModelName, runtime.NumCPU(), humanize.IBytes(*memory.MemTotalBytes),
		runtime.GOOS, runtime.GOARCH, runtime.Version(), redis.Item("Server", "redis_version"), postgres), nil
}
