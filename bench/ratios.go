//go:build linux

package main

import (
	"fmt"
	"strconv"
)

// measure is one number of a sample.
type measure struct {
	of            func(sample) float64
	lowerIsBetter bool
}

var (
	rate     = measure{of: func(s sample) float64 { return s.perSecond }}
	p50      = measure{func(s sample) float64 { return s.p50.Seconds() * 1e6 }, true}
	p99      = measure{func(s sample) float64 { return s.p99.Seconds() * 1e6 }, true}
	redisCPU = cpuOf(redisPart)
)

func cpuOf(p part) measure { return measure{func(s sample) float64 { return s.micros[p] }, true} }

func (m measure) asGood(value, other float64) bool {
	if m.lowerIsBetter {
		return value <= other
	}
	return value >= other
}

// ratio is one row's median over another's. A must or a goal of 0 is none.
type ratio struct {
	title      string
	row, over  string
	measure    measure
	must, goal float64
}

func allRatios() []ratio {
	ratios := []ratio{
		{"`/v1/auth/forward` against Envoy's service", "http/forward", "http/ratelimit", rate, 4, 6},
		{"`/v1/auth/forward` against redis_rate behind echo", "http/forward", "http/redis_rate", rate, 4, 6},
		{"`/v1/auth/forward` against hand-written behind echo", "http/forward", "http/echo", rate, 1.4, 2},
		{"`/v1/auth/forward` against hand-written behind fasthttp", "http/forward", "http/fasthttp", rate, 0, 0},
		{"`embedded` against hand-written", "process/embedded", "process/hand", rate, 1.5, 2},
		{"Redis CPU there (lower is better)", "process/embedded", "process/hand", redisCPU, 0.65, 0.5},
		{"p50 of a lone caller against hand-written behind echo (lower is better)", "lone/forward", "lone/echo", p50, 1.2, 1},
		{"p50 of a lone caller against hand-written in process (lower is better)", "lone/embedded", "lone/hand", p50, 1.2, 1},
		{"p99 at half its rate against hand-written behind echo (lower is better)", "paced/forward", "paced/echo", p99, 1.2, 1},
		{"`/v1/check` against `/v1/auth/forward`", "http/check", "http/forward", rate, 0.7, 0.9},
		{"Hand-written behind echo against Envoy's service", "http/echo", "http/ratelimit", rate, 0, 0},
		{"nginx with Headroom against nginx without", "ways/nginx", "ways/nginx-alone", rate, 0, 0},
		{"The built-in proxy against `httputil.ReverseProxy`", "ways/proxy", "ways/proxy-alone", rate, 0, 0},
	}
	for _, w := range widths {
		overHTTP, inProcess := w.rowNames()
		usual := "http/forward"
		if w.kind != plainCall {
			usual = "http/check"
		}
		ratios = append(ratios,
			ratio{w.title + ": share of the standard rate over HTTP", overHTTP, usual, rate, w.must, 0},
			ratio{w.title + ": share of the standard rate in process", inProcess, "process/embedded", rate, w.must, 0})
	}
	return ratios
}

// cells returns the value, the must, the goal and the outcome.
func (r ratio) cells(value float64) []string {
	target := func(t float64) string {
		if t == 0 {
			return ""
		}
		return strconv.FormatFloat(t, 'f', -1, 64) + "x"
	}
	var outcome string
	switch {
	case r.must == 0:
	case !r.measure.asGood(value, r.must):
		outcome = "**must missed**"
	case r.goal != 0 && r.measure.asGood(value, r.goal):
		outcome = "goal met"
	default:
		outcome = "must met"
	}
	return []string{fmt.Sprintf("%.2fx", value), target(r.must), target(r.goal), outcome}
}
