package testenv

import (
	"context"
	"slices"
	"strings"
)

func (r *Redis) replication(field string) string {
	return r.Client.InfoMap(context.Background(), "replication").Item("Replication", field)
}

func (r *Redis) replicates() bool { return r.replication("master_link_status") == "up" }

// Primaries returns the servers that take themselves for one. None may be paused.
func (d *Deployment) Primaries() []*Redis {
	return slices.DeleteFunc(slices.Clone(d.Servers), func(r *Redis) bool { return r.server == nil || r.replication("role") != "master" })
}

// Replicas returns the servers that follow a primary.
func (d *Deployment) Replicas(primary *Redis) []*Redis {
	return slices.DeleteFunc(slices.Clone(d.Servers), func(r *Redis) bool { return "127.0.0.1:"+r.replication("master_port") != primary.Addr })
}

// AwaitHealth returns once the primaries take writes and each could fail over.
func (d *Deployment) AwaitHealth() {
	d.t.Helper()
	switch d.layout.Topology {
	case Sentinel:
		d.await("Sentinel is content", d.sentinelContent)
	case Cluster:
		d.await("the cluster is whole", d.clusterWhole)
	default:
	}
}

// sentinelContent also demotes a former primary, which Sentinel takes 8 s to do.
func (d *Deployment) sentinelContent() bool {
	ctx := context.Background()
	master := d.Sentinel.Master(ctx, MasterName).Val()
	i := slices.IndexFunc(d.Servers, func(r *Redis) bool { return r.Addr == master["ip"]+":"+master["port"] })
	if master["flags"] != "master" || i < 0 {
		return false
	}
	if !d.layout.Replicas {
		return true
	}
	primary, replica := d.Servers[i], d.Servers[1-i]
	if primary.replication("role") == "master" && replica.replication("role") == "master" {
		replica.Follow(primary)
	}
	known := d.Sentinel.Replicas(ctx, MasterName).Val()
	return replica.replicates() && len(known) == 1 && known[0]["flags"] == "slave"
}

func (d *Deployment) clusterWhole() bool {
	const masters = 3
	ctx := context.Background()
	return !slices.ContainsFunc(d.Servers, func(r *Redis) bool {
		info, nodes := r.Client.ClusterInfo(ctx).Val(), r.Client.ClusterNodes(ctx).Val()
		return !strings.Contains(info, "cluster_state:ok") || !strings.Contains(info, "cluster_slots_ok:16384") ||
			strings.Contains(nodes, "fail") || strings.Count(nodes, "master") != masters || strings.Count(nodes, "slave") != len(d.Servers)-masters ||
			(r.replication("role") != "master" && !r.replicates())
	})
}

func (d *Deployment) each(do func(*Redis)) {
	for _, server := range d.Servers {
		do(server)
	}
}

// Save is Redis.Save on every server.
func (d *Deployment) Save() { d.each((*Redis).Save) }

// Kill is Redis.Kill on every server.
func (d *Deployment) Kill() { d.each((*Redis).Kill) }

// Start is Redis.Start on every server, and waits for their health.
func (d *Deployment) Start() {
	d.each((*Redis).Start)
	d.AwaitHealth()
}

// Pause is Redis.Pause on every server.
func (d *Deployment) Pause() { d.each((*Redis).Pause) }

// Resume is Redis.Resume on every server.
func (d *Deployment) Resume() { d.each((*Redis).Resume) }
