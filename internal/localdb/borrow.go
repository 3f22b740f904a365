package localdb

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// CheckPostgres returns os.ErrNotExist unless a data folder has a Postgres. It creates nothing.
func CheckPostgres(dataDir string) error {
	_, err := os.Stat(filepath.Join(dataDir, postgresFolder, versionFile))
	return err
}

// BorrowPostgres gives a short command the Postgres of a data folder: that of
// the folder's owner if it has one, or else one that runs until release. An
// owner that starts meanwhile waits for it.
func BorrowPostgres(ctx context.Context, dataDir string) (url string, release func(), err error) {
	dir, err := openFolder(filepath.Join(dataDir, postgresFolder))
	if err != nil {
		return "", nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	url, release = postgresURL(dir), dir.release
	err = poll(ctx, func() (bool, error) {
		if owned, err := isClaimed(dataDir); err != nil || (owned && postgresAnswers(ctx, url)) {
			return true, err
		}
		if free, err := tryLock(dir.File); !free {
			return false, err
		}
		server, err := launchPostgres(ctx, dir, Durable)
		if err == nil {
			release = server.Stop
		}
		return true, err
	})
	if err != nil {
		dir.release()
		return "", nil, err
	}
	return url, release, nil
}

func isClaimed(dir string) (bool, error) {
	claim, err := openClaim(dir)
	if err != nil {
		return false, err
	}
	defer claim.Close()
	// A shared lock, so that two that only look do not take each other for an owner.
	free, err := tryFlock(claim, syscall.LOCK_SH)
	return !free, err
}

// BorrowRedis is BorrowPostgres for a data folder's Redis. If the folder has
// never had one, its error is os.ErrNotExist.
func BorrowRedis(ctx context.Context, dataDir string) (url string, release func(), err error) {
	path := filepath.Join(dataDir, redisFolder)
	var stat syscall.Stat_t
	if err := syscall.Stat(path, &stat); err != nil {
		return "", nil, &os.PathError{Op: "stat", Path: path, Err: err}
	}
	dir, err := openFolder(path)
	if err != nil {
		return "", nil, err
	}
	if redisAnswers(ctx, dir) {
		return redisURL(dir), dir.release, nil
	}
	dir.release()
	// Root's Redis would leave files that the owner's cannot write.
	if int(stat.Uid) != os.Geteuid() {
		return "", nil, fmt.Errorf("the Redis in %s is stopped, and is another user's: run this as that user", path)
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	server, err := StartRedis(ctx, path)
	if err != nil {
		return "", nil, err
	}
	return server.URL, server.Stop, nil
}
