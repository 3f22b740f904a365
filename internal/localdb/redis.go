package localdb

import (
	"bufio"
	"context"
	"net"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

const redisSocket = "redis.sock"

// StartRedis starts the Redis in a folder. It evicts nothing, and keeps its
// data across restarts. Settings are redis-server's arguments, and override these.
func StartRedis(ctx context.Context, path string, settings ...string) (*Server, error) {
	binary, err := exec.LookPath("redis-server")
	if err != nil {
		return nil, notInstalled("Redis", "HEADROOM_REDIS_URL")
	}
	return StartRedisAs(ctx, path, []string{binary}, settings...)
}

// StartRedisAs is StartRedis with another command, such as Valkey's.
func StartRedisAs(ctx context.Context, path string, command []string, settings ...string) (*Server, error) {
	return start(ctx, path, func(dir *folder) (server *Server, err error) {
		redis := program{name: "Redis", dir: dir, workDir: dir.Name(), argv: slices.Concat(command, []string{
			"--port", "0", "--unixsocket", redisSocket, "--unixsocketperm", "700",
			"--maxmemory-policy", "noeviction", "--appendonly", "yes", "--save", "",
		}, settings)}
		server = &Server{URL: redisURL(dir), answers: func(ctx context.Context) bool { return redisAnswers(ctx, dir) }}
		server.process, err = redis.serve(ctx, server.answers)
		return server, err
	})
}

func redisURL(dir *folder) string {
	return (&url.URL{Scheme: "unix", Path: filepath.Join(dir.socketPath, redisSocket)}).String()
}

// redisAnswers reports whether Redis has loaded its data. It speaks the
// protocol itself because go-redis logs every failed attempt.
func redisAnswers(ctx context.Context, dir *folder) bool {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", filepath.Join(dir.socketPath, redisSocket))
	if err != nil {
		return false
	}
	defer conn.Close()
	if err := conn.SetDeadline(time.Now().Add(time.Second)); err != nil {
		return false
	}
	if _, err := conn.Write([]byte("PING\r\n")); err != nil {
		return false
	}
	reply, err := bufio.NewReader(conn).ReadString('\n')
	return err == nil && reply == "+PONG\r\n"
}
