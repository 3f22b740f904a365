//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/headroom/headroom/bench/load"
)

// verifier checks that a contender counted the calls that were made.
type verifier func(context.Context, load.Counts) error

// turn is one contender, from its start to its stop. No other runs meanwhile,
// so none pays for another's background work.
type turn struct {
	*lab
	workload *workload
	// setting is one of its row's.
	setting string
	owners  map[int]part
	drive   func(context.Context, load.Shape) (load.Tally, error)
	// alongside, if set, runs until its context ends with the measurement.
	alongside func(context.Context) error
	// whileUp runs before the contender stops, and whenDown after. Each may be nil.
	whileUp, whenDown verifier
	stops             []func() error
}

func (l *lab) newTurn(w *workload, setting string) *turn {
	return &turn{
		lab: l, workload: w, setting: setting,
		owners: map[int]part{os.Getpid(): loadPart, l.redisPID: redisPart, l.postgresPID: postgresPart},
	}
}

// finish stops the contender, and unless err is set checks it against the calls made.
func (t *turn) finish(ctx context.Context, made load.Counts, err error) error {
	if err == nil && t.whileUp != nil {
		err = t.whileUp(ctx, made)
	}
	if err = errors.Join(err, t.stop()); err == nil && t.whenDown != nil {
		err = t.whenDown(ctx, made)
	}
	return err
}

func (t *turn) onStop(fn func() error) { t.stops = append(t.stops, fn) }

func (t *turn) stop() (err error) {
	for _, stop := range slices.Backward(t.stops) {
		err = errors.Join(err, stop())
	}
	return err
}

func (t *turn) driveHTTP(address netip.AddrPort, dialect load.Dialect) {
	next := t.trafficOf(t.workload).next
	t.drive = func(ctx context.Context, shape load.Shape) (load.Tally, error) {
		return load.HTTP(ctx, address, dialect, next, shape)
	}
}

func (t *turn) driveInProcess(decide load.Decide) {
	next := t.trafficOf(t.workload).next
	t.owners[os.Getpid()] = nodePart
	t.drive = func(ctx context.Context, shape load.Shape) (load.Tally, error) {
		return load.InProcess(ctx, decide, next, shape)
	}
}

// sample is what one turn measured.
type sample struct {
	perSecond float64
	p50, p99  time.Duration
	// micros is CPU for each decision.
	micros cpu
}

// play starts a row's contender, warms it up, measures it, stops it and checks
// its counts. A profile, if named, is of this process during the measurement.
func (l *lab) play(ctx context.Context, r *row, setting string, shape load.Shape, profile string) (sample, error) {
	t := l.newTurn(r.workload, setting)
	var (
		measured sample
		made     load.Counts
	)
	err := r.start(ctx, t)
	if err == nil {
		measured, made, err = t.measure(ctx, shape, profile)
	}
	if err := t.finish(ctx, made, err); err != nil {
		return sample{}, err
	}
	return measured, r.workload.checkRefusals(made)
}

// measure follows the warm-up at once, so that the warm-up's last flush falls
// into the measurement in place of its own.
func (t *turn) measure(ctx context.Context, shape load.Shape, profile string) (s sample, made load.Counts, err error) {
	runtime.GC()
	if t.alongside != nil {
		running, stop := context.WithCancel(ctx)
		outcome := make(chan error, 1)
		go func() { outcome <- t.alongside(running) }()
		defer func() {
			stop()
			err = errors.Join(err, <-outcome)
		}()
	}
	warm, err := t.warmUp(ctx, shape)
	if err != nil {
		return s, made, fmt.Errorf("warm up: %w", err)
	}
	if profile != "" {
		file, err := os.Create(profile)
		if err != nil {
			return s, made, err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return s, made, err
		}
		defer pprof.StopCPUProfile()
	}
	before, beforeErr := cpuMicros(t.owners)
	tally, err := t.drive(ctx, shape)
	after, afterErr := cpuMicros(t.owners)
	pprof.StopCPUProfile()
	if err = errors.Join(beforeErr, err, afterErr); err != nil {
		return s, made, err
	}
	calls := float64(tally.Calls())
	s.perSecond = calls / tally.Elapsed.Seconds()
	s.p50, s.p99 = tally.Percentiles()
	for p := range parts {
		s.micros[p] = (after[p] - before[p]) / calls
	}
	return s, warm.Plus(tally.Counts), nil
}

// warmUp drives for a second, and then for up to two flushes more, until the
// contender has met nearly every account.
func (t *turn) warmUp(ctx context.Context, shape load.Shape) (made load.Counts, err error) {
	const callsEach, flushEvery = 3, 3 * time.Second
	for _, shape.Duration = range []time.Duration{time.Second, flushEvery, flushEvery} {
		tally, err := t.drive(ctx, shape)
		if made = made.Plus(tally.Counts); err != nil || made.Calls() >= callsEach*int64(t.workload.accounts) {
			return made, err
		}
	}
	return made, nil
}
