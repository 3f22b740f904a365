package localdb

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
)

// BorrowRedis is BorrowPostgres for a data folder's Redis. If the folder has
// never had one, its error is os.ErrNotExist.
func BorrowRedis(ctx context.Context, dataDir string) (address string, release func(), err error) {
	path := filepath.Join(dataDir, "redis")
	if _, err := os.Stat(path); err != nil {
		return "", nil, err
	}
	dir, err := openFolder(path)
	if err != nil {
		return "", nil, err
	}
	if socket := filepath.Join(dir.socketPath, redisSocket); redisAnswers(ctx, socket) {
		return (&url.URL{Scheme: "unix", Path: socket}).String(), dir.release, nil
	}
	dir.release()
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	server, err := StartRedis(ctx, path)
	if err != nil {
		return "", nil, err
	}
	return server.URL, server.Stop, nil
}
