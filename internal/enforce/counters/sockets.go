package counters

import (
	"context"
	"net"

	"github.com/redis/go-redis/v9"

	"github.com/headroom/headroom/internal/socket"
)

// quickSockets is the hook that wraps a client's connections.
type quickSockets struct{}

func (quickSockets) DialHook(dial redis.DialHook) redis.DialHook {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return socket.Quick(conn), nil
	}
}

func (quickSockets) ProcessHook(next redis.ProcessHook) redis.ProcessHook { return next }

func (quickSockets) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

// useQuickSockets must come before a client's first command.
func useQuickSockets(client redis.UniversalClient) {
	if cluster, ok := client.(*redis.ClusterClient); ok {
		cluster.OnNewNode(func(node *redis.Client) { node.AddHook(quickSockets{}) })
		return
	}
	client.AddHook(quickSockets{})
}
