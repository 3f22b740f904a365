// Package client puts Headroom in front of a Go service. It needs only the
// standard library.
//
// A [Checker] decides calls: [New] returns one that asks a Headroom node over
// HTTP, and package embedded has one that decides in process. [Middleware]
// wraps an [net/http.Handler] with either.
package client
