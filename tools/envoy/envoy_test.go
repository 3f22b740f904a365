// Package envoy_test checks the shipped Envoy config against Envoy's API types.
// It is in the tools module so that Headroom does not depend on them.
package envoy_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	bootstrap "github.com/envoyproxy/go-control-plane/envoy/config/bootstrap/v3"
	_ "github.com/envoyproxy/go-control-plane/envoy/extensions/access_loggers/stream/v3"
	_ "github.com/envoyproxy/go-control-plane/envoy/extensions/filters/http/ext_authz/v3"
	_ "github.com/envoyproxy/go-control-plane/envoy/extensions/filters/http/header_mutation/v3"
	_ "github.com/envoyproxy/go-control-plane/envoy/extensions/filters/http/router/v3"
	_ "github.com/envoyproxy/go-control-plane/envoy/extensions/filters/network/http_connection_manager/v3"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// validate refuses unknown fields and types, and values that break the API's rules.
func validate(text string) error {
	var tree any
	if err := yaml.Unmarshal([]byte(text), &tree); err != nil {
		return err
	}
	asJSON, err := json.Marshal(tree)
	if err != nil {
		return err
	}
	var config bootstrap.Bootstrap
	if err := protojson.Unmarshal(asJSON, &config); err != nil {
		return err
	}
	// ValidateAll stops at a typed_config; Range unpacks those.
	return protorange.Range(config.ProtoReflect(), func(path protopath.Values) error {
		if message, ok := path.Index(-1).Value.Interface().(protoreflect.Message); ok {
			if rules, ok := message.Interface().(interface{ ValidateAll() error }); ok {
				return rules.ValidateAll()
			}
		}
		return nil
	})
}

func shipped(t *testing.T) string {
	text, err := os.ReadFile("../../deploy/envoy/envoy.yaml")
	require.NoError(t, err)
	return string(text)
}

func TestShippedConfigIsValid(t *testing.T) {
	t.Parallel()
	require.NoError(t, validate(shipped(t)))
}

func TestMistakesAreFoundAtEveryDepth(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ right, wrong, message string }{
		{"port_value: 8081", "port_value: 80810", "PortValue"},
		{"stat_prefix: api", `stat_prefix: ""`, "StatPrefix"},
		{"path_prefix:", "path_prefixes:", "path_prefixes"},
		{"cluster: headroom, ", "", "HttpUpstreamType"},
		{"v3.ExtAuthz", "v3.ExtAuth", "v3.ExtAuth"},
	} {
		require.ErrorContains(t, validate(strings.Replace(shipped(t), c.right, c.wrong, 1)), c.message)
	}
}
