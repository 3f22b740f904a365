//go:build linux

package main

import (
	"context"

	"github.com/headroom/headroom/bench/peers"
)

const (
	manyConnections = 64
	manyGoroutines  = 256
)

// starter starts a contender, and tells its turn how to call and check it.
type starter func(context.Context, *turn) error

// row is a contender under one load.
type row struct {
	name, title string
	table       string
	workload    *workload
	callers     int
	// halfOf, if set, names the row at half of whose rate this one is paced.
	halfOf string
	// settings are each tried once before the rounds, and the best is kept.
	settings []string
	// missing, if set, says why the row cannot run here, or returns "".
	missing func() string
	start   starter
}

const (
	httpTable      = "Over HTTP, 64 connections"
	inProcessTable = "In process, 256 goroutines"
	loneTable      = "A lone caller"
	pacedTable     = "At half the rate of hand-written behind echo, 64 connections"
	waysTable      = "Other ways in, 64 connections"
	widthTable     = "Other workloads"
)

const (
	forwardTitle  = "**Headroom** `/v1/auth/forward`"
	embeddedTitle = "**Headroom** `embedded`"
	echoTitle     = "Hand-written behind echo"
)

func in(table string, callers int, rows ...*row) []*row {
	for _, r := range rows {
		r.table, r.callers, r.workload = table, callers, standard
	}
	return rows
}

// allRows returns the rows in the order in which they run and are shown.
func allRows() (rows []*row) {
	rueidis := []string{string(peers.RueidisDefault), string(peers.RueidisSingle), string(peers.RueidisDelayed)}
	// With one call at a time there is nothing to pipeline.
	rueidisAlone := []string{string(peers.RueidisSingle)}
	goRedis := []string{string(peers.GoRedisPooled), string(peers.GoRedisPipelined)}
	forward, echo := startListener(forwardAuth), startPeerServer(onEcho, handWrittenCounts)

	rows = append(rows, in(httpTable, manyConnections,
		&row{name: "http/forward", title: forwardTitle, start: forward},
		&row{name: "http/echo", title: echoTitle, settings: rueidis, start: echo},
		&row{name: "http/fasthttp", title: "Hand-written behind fasthttp", settings: rueidis, start: startPeerServer(onFasthttp, handWrittenCounts)},
		&row{name: "http/check", title: "**Headroom** `/v1/check`", start: startCheck},
		&row{name: "http/redis_rate", title: "redis_rate behind echo", settings: goRedis, start: startPeerServer(onEcho, redisRateCounts)},
		&row{name: "http/ratelimit", title: "Envoy's ratelimit service", settings: envoySettings, start: startEnvoyService},
	)...)
	rows = append(rows, in(inProcessTable, manyGoroutines,
		&row{name: "process/embedded", title: embeddedTitle, start: startEmbedded},
		&row{name: "process/hand", title: "Hand-written", settings: rueidis, start: startHandWritten},
	)...)
	rows = append(rows, in(loneTable, 1,
		&row{name: "lone/forward", title: forwardTitle, start: forward},
		&row{name: "lone/echo", title: echoTitle, settings: rueidisAlone, start: echo},
		&row{name: "lone/embedded", title: embeddedTitle, start: startEmbedded},
		&row{name: "lone/hand", title: "Hand-written in process", settings: rueidisAlone, start: startHandWritten},
	)...)
	rows = append(rows, in(pacedTable, manyConnections,
		&row{name: "paced/forward", title: forwardTitle, halfOf: "http/echo", start: forward},
		&row{name: "paced/echo", title: echoTitle, halfOf: "http/echo", settings: rueidis, start: echo},
	)...)
	rows = append(rows, in(waysTable, manyConnections, wayRows()...)...)

	for _, w := range widths {
		overHTTP, inProcess := w.rowNames()
		start, path := forward, "`/v1/auth/forward`"
		if w.kind != plainCall {
			start, path = startCheck, "`/v1/check`"
		}
		rows = append(rows,
			&row{name: overHTTP, title: w.title + ", " + path, table: widthTable, workload: w, callers: manyConnections, start: start},
			&row{name: inProcess, title: w.title + ", `embedded`", table: widthTable, workload: w, callers: manyGoroutines, start: startEmbedded})
	}
	return rows
}

func (w *workload) rowNames() (overHTTP, inProcess string) {
	return "width/" + w.name + "/http", "width/" + w.name + "/embedded"
}
