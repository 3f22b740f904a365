//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

const (
	// lineBar is 10 s for a million lines.
	lineBar         = 10 * time.Microsecond
	exportMemoryBar = 100 * megabyte
	// modelStatements are frozen for real, with 3 or 4 lines each, and then copied.
	modelStatements = 1000
)

var exportedLines = flag.Int64("lines", 1_000_000, "how many lines the row exports writes, before ten times as many")

// exportsCopy adds copies $1 to $2 of the models, each a day further back.
const exportsCopy = `
WITH copied AS (
    INSERT INTO statements (id, kind, account_id, account_name, plan_id, plan_name, period_start, period_end, time_zone, month, frozen_at,
        requests, included, granted, overage, unbilled, currency, base_amount, grants_amount, overage_amount, adjustments_amount, total_amount, line_count)
    SELECT id + n * $3, kind, account_id, account_name, plan_id, plan_name, period_start - n * interval '1 day', period_end, time_zone, month, frozen_at,
        requests, included, granted, overage, unbilled, currency, base_amount, grants_amount, overage_amount, adjustments_amount, total_amount, line_count
    FROM generate_series($1::bigint, $2::bigint) n, statements WHERE id <= $3::bigint ORDER BY 1
)
INSERT INTO statement_lines
SELECT statement_id + n * $3, position, kind, description, covers_from, covers_to, quantity, price, amount, grant_id, adjustment_id
FROM generate_series($1::bigint, $2::bigint) n, statement_lines WHERE statement_id <= $3::bigint ORDER BY 1, 2`

// timeExports times `headroom export statements` at two sizes, and returns the results as Markdown.
func (l *lab) timeExports(ctx context.Context) (string, error) {
	binary, err := l.build(ctx, root, "./cmd/web")
	if err != nil {
		return "", err
	}
	c, err := l.install(ctx, standard)
	if err != nil {
		return "", err
	}
	if _, err := c.timeFreezing(ctx, modelStatements); err != nil {
		return "", err
	}
	var perCopy, copies int64
	if err := c.store.Pool.QueryRow(ctx, "SELECT count(*), 1 FROM statement_lines").Scan(&perCopy, &copies); err != nil {
		return "", err
	}
	table := tableRow("Lines", "Seconds", "µs each", "Under 10 s for each million", "Peak memory of the whole command, MB", "Under 100 MB") + "|--:|--:|--:|---|--:|---|\n"
	for _, size := range []int64{*exportedLines, 10 * *exportedLines} {
		wanted := max(copies, (size+perCopy-1)/perCopy)
		fmt.Fprintln(os.Stderr, "Writing", whole(float64(wanted*perCopy)), "lines of statements")
		if err := c.copyStatements(ctx, copies, wanted-1); err != nil {
			return table, err
		}
		copies = wanted
		run, err := timeExport(exec.CommandContext(ctx, binary, "export", "statements", "--database-url", c.databaseURL))
		if err != nil {
			return table, err
		}
		if run.lines != copies*perCopy {
			return table, fmt.Errorf("the file has %d lines, of %d", run.lines, copies*perCopy)
		}
		fits := "met"
		if run.peak >= exportMemoryBar {
			fits = "**missed**"
		}
		table += tableRow(whole(float64(run.lines)), fmt.Sprintf("%.1f", run.took.Seconds()), fmt.Sprintf("%.1f", float64(run.took.Microseconds())/float64(run.lines)),
			verdict(run.took, time.Duration(run.lines)*lineBar), whole(run.peak/megabyte), fits)
	}
	return table, nil
}

func (c *company) copyStatements(ctx context.Context, first, last int64) error {
	conn, err := c.store.Pool.Acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release()
	// The copies are as sound as their models, so their keys need no checking.
	_, offErr := conn.Exec(ctx, "SET session_replication_role = replica")
	_, copyErr := conn.Exec(ctx, exportsCopy, first, last, modelStatements)
	_, onErr := conn.Exec(ctx, "RESET session_replication_role")
	_, vacuumErr := conn.Exec(ctx, "VACUUM ANALYZE statements, statement_lines")
	_, checkpointErr := conn.Exec(ctx, "CHECKPOINT")
	return errors.Join(offErr, copyErr, onErr, vacuumErr, checkpointErr)
}

type exportRun struct {
	// lines leaves out the header.
	lines int64
	took  time.Duration
	peak  float64
}

// timeExport reads the command's peak memory after each megabyte of its output.
func timeExport(command *exec.Cmd) (run exportRun, err error) {
	command.Stderr = os.Stderr
	file, err := command.StdoutPipe()
	if err != nil {
		return run, err
	}
	began := time.Now()
	if err := command.Start(); err != nil {
		return run, err
	}
	run.lines = -1
	for chunk := make([]byte, 1<<20); err == nil; {
		var n int
		n, err = io.ReadFull(file, chunk)
		run.lines += int64(bytes.Count(chunk[:n], []byte("\n")))
		// A command that has just ended has no memory to read.
		peak, _ := peakMemory(command.Process.Pid)
		run.peak = max(run.peak, peak)
	}
	err = command.Wait()
	run.took = time.Since(began)
	return run, err
}
