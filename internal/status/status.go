// Package status tells operators how an installation is doing: on a page, in
// the API and as metrics.
//
// Every node, embedded ones too, rewrites one row about itself every few
// seconds. The background work is read from its own tables, so any node reports
// the same for it. No decision waits for any of this.
package status

import (
	"context"
	"fmt"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/status/store"
)

const (
	// mostNodes is the most nodes that are listed.
	mostNodes = 1000
	// A node is silent once it has missed several reports, and is forgotten an hour later.
	silentAfter = 6 * reportEvery
	forgetAfter = time.Hour
	// longestLag is what the ledger is promised to take.
	longestLag = 10 * time.Second
)

// Kind is how a node runs.
type Kind string

// The kinds.
const (
	Server   Kind = "server"
	Embedded Kind = "embedded"
)

// State is the worst that is known of a node.
type State string

// The states, best first.
const (
	Healthy State = "healthy"
	// Lagging is a node whose usage reaches the ledger later than promised.
	Lagging  State = "lagging"
	Degraded State = "degraded"
	// Silent is a node that was killed, or cannot reach Postgres.
	Silent State = "silent"
)

// Status is an installation at one moment.
type Status struct {
	At time.Time `json:"at"`
	Work
	Nodes []Node `json:"nodes" doc:"At most 1,000, silent ones last."`
}

// Node is a node's last report.
type Node struct {
	ID               int64     `json:"id,string" doc:"It changes when the node restarts."`
	Kind             Kind      `json:"kind" enum:"server,embedded"`
	Name             string    `json:"name" doc:"The host's name and the process id."`
	Version          string    `json:"version"`
	State            State     `json:"state" enum:"healthy,lagging,degraded,silent"`
	Observing        bool      `json:"observing"`
	StartedAt        time.Time `json:"started_at"`
	SeenAt           time.Time `json:"seen_at"`
	PolicyVersion    int64     `json:"policy_version"`
	LedgerLagSeconds float64   `json:"ledger_lag_seconds"`
	DegradedSeconds  float64   `json:"degraded_seconds" doc:"Time without Redis, or a shard of it, since the node started."`
}

// Read returns the status to any member of staff.
func Read(ctx context.Context, s *change.Store, actor access.Actor) (Status, error) {
	if err := actor.Require(access.Read); err != nil {
		return Status{}, err
	}
	now := s.Now()
	rows, err := store.New(s.DB(ctx)).NodeList(ctx, store.NodeListParams{SilentBefore: now.Add(-silentAfter), Most: mostNodes})
	if err != nil {
		return Status{}, fmt.Errorf("list nodes: %w", err)
	}
	status := Status{At: now, Nodes: make([]Node, len(rows))}
	for i, row := range rows {
		status.Nodes[i] = Node{
			ID: row.ID, Kind: Kind(row.Kind), Name: row.Name, Version: row.Version, State: stateOf(row, now), Observing: row.Observing,
			StartedAt: row.StartedAt, SeenAt: row.SeenAt, PolicyVersion: row.PolicyVersion,
			LedgerLagSeconds: float64(row.LedgerLagMs) / 1000, DegradedSeconds: float64(row.DegradedMs) / 1000,
		}
	}
	status.Work, err = readWork(ctx, s.DB(ctx), now)
	return status, err
}

func stateOf(row store.Node, now time.Time) State {
	switch {
	case now.Sub(row.SeenAt) > silentAfter:
		return Silent
	case row.Degraded:
		return Degraded
	case row.LedgerLagMs > longestLag.Milliseconds():
		return Lagging
	default:
		return Healthy
	}
}
