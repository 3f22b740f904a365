// Package localdb runs a private Postgres and Redis from the machine's binaries.
//
// Each server has a folder of its own, closed to other users, that holds its
// data, its log and the Unix socket on which alone it listens.
//
// A server runs in its own session, so a Ctrl-C reaches only Headroom, which
// can still flush. It stops when a pipe from Headroom closes, which happens
// however Headroom ends. It also inherits a lock on its folder, so the next
// start waits exactly until the last process of the old server is gone.
//
// Postgres refuses to run as root. Under root it runs as an unprivileged user
// and reaches its folder through an inherited descriptor, so the folders above
// it, such as /root, stay closed.
package localdb
