//go:build linux

package load

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
)

// Reply is an HTTP reply. Its bytes are valid until the connection's next call.
type Reply struct {
	Status int
	// Body keeps its framing if it was chunked.
	Body []byte
	// closes is whether the server takes no more calls on the connection.
	closes bool
}

// Unexpected returns the error for a reply that is no decision.
func (r Reply) Unexpected() error {
	return fmt.Errorf("unexpected reply: %d %.300q", r.Status, r.Body)
}

// parseReply reads the one reply that data starts with, if it is whole yet.
func parseReply(data []byte) (reply Reply, whole bool, err error) {
	const statusAt, statusEnd = len("HTTP/1.1 "), len("HTTP/1.1 200")
	line, rest, found := bytes.Cut(data, []byte{'\n'})
	if !found {
		return reply, false, nil
	}
	if len(line) < statusEnd || !bytes.HasPrefix(line, []byte("HTTP/1.")) {
		return reply, false, fmt.Errorf("the reply is not HTTP: %.100q", line)
	}
	if reply.Status, err = strconv.Atoi(string(line[statusAt:statusEnd])); err != nil {
		return reply, false, err
	}
	reply.closes = bytes.HasPrefix(line, []byte("HTTP/1.0"))
	length, chunked := -1, false
	for {
		if line, rest, found = bytes.Cut(rest, []byte{'\n'}); !found {
			return reply, false, nil
		}
		if len(line) <= len("\r") {
			break
		}
		if first := line[0] | 0x20; first != 'c' && first != 't' {
			continue
		}
		name, value, _ := bytes.Cut(line, []byte{':'})
		switch value = bytes.TrimSpace(value); {
		case bytes.EqualFold(name, []byte("Content-Length")):
			if length, err = strconv.Atoi(string(value)); err != nil {
				return reply, false, err
			}
		case bytes.EqualFold(name, []byte("Transfer-Encoding")):
			chunked = true
		case bytes.EqualFold(name, []byte("Connection")):
			reply.closes = bytes.EqualFold(value, []byte("close"))
		}
	}
	reply.Body = rest
	switch {
	case chunked:
		return reply, bytes.HasSuffix(data, []byte("\n0\r\n\r\n")), nil
	case length < 0:
		return reply, false, errors.New("the reply states no length")
	case len(rest) > length:
		return reply, false, errors.New("the reply is longer than it states")
	}
	return reply, len(rest) == length, nil
}
