// Package gateway holds the two servers that put the enforcer in front of an
// API: the enforcement listener, which gateways and services ask, and the
// built-in proxy.
//
// The listener is the hot path. It runs on fasthttp, whose buffers are reused:
// strings that view a request are valid only until its handler returns, and the
// enforcer keeps none of them. Nothing of a request's target, headers or body is
// ever logged, since any of them may hold a key.
package gateway
