package localdb

import (
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"strconv"
	"syscall"
)

const (
	locale      = "C.UTF-8"
	installHint = "apt-get install postgresql redis-server"
)

func shortAlias(dir *os.File) (path string, remove func(), err error) {
	return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), dir.Fd()), func() {}, nil
}

// leaveRoot returns the user that Postgres runs as when Headroom is root, and
// the path by which that user reaches the folder.
func leaveRoot(dir *folder) (*syscall.Credential, string, error) {
	const inherited = "/proc/self/fd/3"
	var owner syscall.Stat_t
	if err := syscall.Fstat(int(dir.Fd()), &owner); err != nil {
		return nil, "", err
	}
	if owner.Uid != 0 {
		return &syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}, inherited, nil
	}
	account, err := user.Lookup("postgres")
	if err != nil {
		if account, err = user.Lookup("nobody"); err != nil {
			return nil, "", fmt.Errorf("found no postgres or nobody user to run Postgres as: run Headroom as an ordinary user: %w", err)
		}
	}
	// Both are always decimal on Linux.
	uid, _ := strconv.ParseUint(account.Uid, 10, 32)
	gid, _ := strconv.ParseUint(account.Gid, 10, 32)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, inherited, handOver(dir, int(uid), int(gid))
}

// handOver gives the folder to a user, with all that is in it if root restored
// it from a copy. The folder itself goes last, so an interrupted run is repeated.
func handOver(dir *folder, uid, gid int) error {
	root, err := os.OpenRoot(dir.Name())
	if err != nil {
		return err
	}
	defer root.Close()
	err = fs.WalkDir(root.FS(), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		return root.Lchown(path, uid, gid)
	})
	if err != nil {
		return err
	}
	return dir.Chown(uid, gid)
}
