//go:build linux

// Command bench measures Headroom beside other Redis-backed limiters, and prints
// the results as Markdown. docs/benchmarks.md describes the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/headroom/headroom/bench/load"
	"github.com/headroom/headroom/bench/peers"
	"github.com/headroom/headroom/internal/app"
)

type options struct {
	rows        string
	width, list bool
	rounds      int
	seconds     float64
	profile     string
	// studies is set by choose.
	studies []study
}

func main() {
	// Peers and in-process runs collect garbage as `headroom serve` does.
	app.TuneGC()
	var err error
	if args := os.Args[1:]; len(args) == 5 && args[0] == serveCommand {
		err = servePeer(peerServer(args[1]), args[2], args[3], peers.Setting(args[4]))
	} else {
		var o options
		flag.StringVar(&o.rows, "rows", "", "run only the rows whose names match this regular `expression`")
		flag.BoolVar(&o.width, "width", false, "add the other workloads, which -rows can also name")
		flag.BoolVar(&o.list, "list", false, "print the names of the rows, and run nothing")
		flag.IntVar(&o.rounds, "rounds", 3, "how often each row is measured")
		flag.Float64Var(&o.seconds, "seconds", 3, "length of each measurement")
		flag.StringVar(&o.profile, "cpuprofile", "", "write a CPU profile of the first chosen embedded row to this `file`")
		flag.Parse()
		err = o.run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// choose returns the rows to run, with those that they take their pace from.
func (o *options) choose() (chosen results, err error) {
	pattern, err := regexp.Compile(o.rows)
	switch {
	case err != nil:
		return nil, fmt.Errorf("-rows: %w", err)
	case flag.NArg() > 0:
		return nil, fmt.Errorf("%q is no flag: choose rows with -rows", flag.Arg(0))
	case o.rounds < 1 || o.rounds > 100:
		return nil, errors.New("-rounds must be from 1 to 100")
	case !(o.seconds >= 0.1 && o.seconds <= 600):
		return nil, errors.New("-seconds must be from 0.1 to 600")
	}
	width := o.width || o.list || strings.Contains(o.rows, "width")
	matches := func(r *row) bool { return pattern.MatchString(r.name) && (width || r.table != widthTable) }
	rows := allRows()
	for _, r := range rows {
		if matches(r) || slices.ContainsFunc(rows, func(paced *row) bool { return matches(paced) && paced.halfOf == r.name }) {
			chosen = append(chosen, &result{row: r})
		}
	}
	for _, s := range studies {
		if pattern.MatchString(s.name) && (!s.long || o.list || strings.Contains(o.rows, s.name)) {
			o.studies = append(o.studies, s)
		}
	}
	if len(chosen) == 0 && len(o.studies) == 0 {
		return nil, errors.New("-rows matches no row: -list prints their names")
	}
	return chosen, nil
}

func (o *options) run() error {
	chosen, err := o.choose()
	if err != nil {
		return err
	}
	if o.list {
		for _, r := range chosen {
			fmt.Printf("%-27s%s\n", r.name, strings.ReplaceAll(r.title, "*", ""))
		}
		for _, s := range o.studies {
			fmt.Printf("%-27s%s\n", s.name, s.about)
		}
		return nil
	}
	c := contest{options: o, results: chosen}
	if o.profile != "" {
		i := slices.IndexFunc(chosen, func(r *result) bool { return strings.HasSuffix(r.name, "/embedded") })
		if i < 0 {
			return errors.New("-cpuprofile needs an embedded row, such as -rows process/embedded")
		}
		c.profiled = chosen[i]
	}

	// A closed pipe or terminal must not skip the clean-up either.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	defer c.close()
	if err := c.open(ctx); err != nil {
		return err
	}
	hardware, err := c.hardware(ctx)
	if err != nil {
		return err
	}
	if c.playRounds(ctx); ctx.Err() != nil {
		return errors.New("interrupted")
	}
	fmt.Printf("%s.\n", hardware)
	if len(chosen) > 0 {
		fmt.Printf("\nMedians of %d × %g s. Latencies are in µs; the last five columns are µs of CPU for each decision.\n%s",
			o.rounds, o.seconds, chosen.markdown())
	}
	for _, s := range o.studies {
		report, err := s.run(&c.lab, ctx)
		if fmt.Printf("\n### %s\n\n%s", s.heading, report); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	if slices.ContainsFunc(chosen, func(r *result) bool { return r.failure != nil }) {
		return errors.New("some rows failed")
	}
	return nil
}

// contest is one run of the benchmark.
type contest struct {
	lab
	*options
	results  results
	profiled *result
}

// playRounds gives each row one turn a round, so that a machine's drift falls on all alike.
func (c *contest) playRounds(ctx context.Context) {
	for round := 1; round <= c.rounds; round++ {
		for _, r := range c.results {
			if round == 1 {
				c.prepare(ctx, r)
			}
			if r.live() && ctx.Err() == nil {
				r.samples = append(r.samples, c.playTurn(ctx, r, r.setting, fmt.Sprint("round ", round)))
			}
		}
	}
}

// prepare finds out whether a row can run, and which of its settings is best.
func (c *contest) prepare(ctx context.Context, r *result) {
	if r.missing != nil {
		r.absent = r.missing()
	}
	if len(r.settings) == 1 {
		r.setting = r.settings[0]
		return
	}
	by := rate
	if r.halfOf != "" {
		by = p99
	}
	var best float64
	for _, setting := range r.settings {
		if !r.live() || ctx.Err() != nil {
			return
		}
		if value := by.of(c.playTurn(ctx, r, setting, "trial")); r.setting == "" || by.asGood(value, best) {
			r.setting, best = setting, value
		}
	}
}

// playTurn reports its outcome on standard error. A failure is final for the row.
func (c *contest) playTurn(ctx context.Context, r *result, setting, occasion string) (s sample) {
	shape := load.Shape{Callers: r.callers, Duration: time.Duration(c.seconds * float64(time.Second))}
	if r.halfOf != "" {
		peer := c.results.named(r.halfOf)
		if !peer.measured() {
			r.absent = "It takes its pace from `" + r.halfOf + "`."
			return s
		}
		shape.PerSecond = peer.median(rate) / 2
	}
	var profile string
	if r == c.profiled {
		profile = c.profile
	}
	s, r.failure = c.play(ctx, r.row, setting, shape, profile)
	if r.failure == nil {
		fmt.Fprintf(os.Stderr, "%-9s%-27s%10s a second  %s\n", occasion, r.name, whole(s.perSecond), setting)
	} else if ctx.Err() == nil {
		fmt.Fprintf(os.Stderr, "%-9s%-27sFAILED: %s\n", occasion, r.name, r.cause())
	}
	return s
}
