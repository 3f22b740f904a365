//go:build linux

package main

import (
	"bytes"
	"net/http"
	"strconv"

	"github.com/headroom/headroom/bench/load"
	"github.com/headroom/headroom/bench/peers"
)

const (
	afterTarget = " HTTP/1.1\r\nHost: localhost\r\n"
	holdSeconds = 600
)

func join(dst []byte, pieces ...string) []byte {
	for _, piece := range pieces {
		dst = append(dst, piece...)
	}
	return dst
}

// post appends a request with the JSON that body appends.
func post(dst []byte, path, headers string, body func([]byte) []byte) []byte {
	// Every body has from 100 to 999 bytes, so the head can be written first.
	const shortest, rest = 100, "000\r\n\r\n"
	dst = join(dst, "POST ", path, afterTarget, headers, "Content-Type: application/json\r\nContent-Length: ", rest)
	start := len(dst)
	for dst = body(dst); len(dst)-start < shortest; {
		dst = append(dst, ' ')
	}
	strconv.AppendInt(dst[:start-len(rest)], int64(len(dst)-start), 10)
	return dst
}

func readStatus(reply load.Reply) (allowed bool, err error) {
	switch reply.Status {
	case http.StatusOK:
		return true, nil
	case http.StatusUnauthorized, http.StatusTooManyRequests:
		return false, nil
	default:
		return false, reply.Unexpected()
	}
}

// forwardAuth is what Caddy and Traefik ask.
var forwardAuth = load.Dialect{Read: readStatus, Ask: func(dst []byte, call load.Call) []byte {
	return join(dst, "GET /v1/auth/forward"+afterTarget+"X-Forwarded-Method: GET\r\nX-Forwarded-Uri: ", call.Path,
		"\r\nX-API-Key: ", call.Key, "\r\n\r\n")
}}

// partnerCall is the call as a partner makes it, below a prefix.
func partnerCall(prefix string) load.Dialect {
	return load.Dialect{Read: readStatus, Ask: func(dst []byte, call load.Call) []byte {
		return join(dst, "GET ", prefix, call.Path, afterTarget+"X-API-Key: ", call.Key, "\r\n\r\n")
	}}
}

var envoyDescriptors = load.Dialect{Read: readStatus, Ask: func(dst []byte, call load.Call) []byte {
	return post(dst, "/json", "", func(dst []byte) []byte {
		dst = append(dst, `{"domain":"api","descriptors":[`...)
		for _, limit := range peers.Limits {
			dst = join(dst, `{"entries":[{"key":"`, limit.Name, `","value":"`, call.Key, `"}]},`)
		}
		return append(dst[:len(dst)-1], "]}"...)
	})
}}

func jsonCheck(token string, kind callKind) load.Dialect {
	authorization := "Authorization: Bearer " + token + "\r\n"
	dialect := load.Dialect{
		Ask: func(dst []byte, call load.Call) []byte {
			return post(dst, "/v1/check", authorization, func(dst []byte) []byte {
				dst = join(dst, `{"key":"`, call.Key, `","method":"GET","path":"`, call.Path, `"`)
				switch kind {
				case plainCall:
				case heldCall:
					dst = strconv.AppendInt(append(dst, `,"hold_seconds":`...), holdSeconds, 10)
				case idempotentCall:
					dst = append(strconv.AppendUint(append(dst, `,"idempotency_key":"`...), call.Serial, 10), '"')
				}
				return append(dst, '}')
			})
		},
		Read: func(reply load.Reply) (bool, error) {
			if reply.Status != http.StatusOK {
				return false, reply.Unexpected()
			}
			return bytes.Contains(reply.Body, []byte(`"allowed":true`)), nil
		},
	}
	if kind == heldCall {
		dialect.FollowUp = func(dst []byte, call load.Call, check load.Reply) ([]byte, error) {
			_, rest, _ := bytes.Cut(check.Body, []byte(`"hold_id":"`))
			hold, _, found := bytes.Cut(rest, []byte{'"'})
			if !found {
				return nil, check.Unexpected()
			}
			return post(dst, "/v1/settle", authorization, func(dst []byte) []byte {
				dst = append(append(append(dst, `{"hold_id":"`...), hold...), `","cost":`...)
				return append(strconv.AppendInt(dst, call.Units, 10), '}')
			}), nil
		}
	}
	return dialect
}
