//go:build valkey

package enforce_test

import "github.com/headroom/headroom/internal/testenv"

func init() { optionalTopologies = append(optionalTopologies, testenv.Valkey) }
