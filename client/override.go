package client

import (
	"net/http"
	"strings"
)

var overrideHeaders = [...]string{"X-Http-Method-Override", "X-Http-Method", "X-Method-Override"}

// MethodOverride returns the value for [Request.MethodOverride]: the methods
// that a POST's headers ask a framework to route it by. It passes header a
// canonical name, as [http.Header.Get] takes.
func MethodOverride(method string, header func(name string) string) string {
	if !strings.EqualFold(method, http.MethodPost) {
		return ""
	}
	var methods []string
	for _, name := range overrideHeaders {
		if value := header(name); value != "" {
			methods = append(methods, value)
		}
	}
	return strings.Join(methods, ",")
}
