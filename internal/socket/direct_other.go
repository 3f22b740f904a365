//go:build !linux

package socket

// direct needs system calls by number, which only Linux keeps stable.
func direct(conn plain) plain { return conn }
