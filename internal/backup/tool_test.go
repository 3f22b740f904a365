package backup

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAToolGetsNoPasswordAndNoOptionOfPgxs(t *testing.T) {
	t.Parallel()
	for given, want := range map[string]string{
		"postgres://u:hunter2@db.example/h?pool_max_conns=4&sslmode=require":     "postgres://u@db.example/h?sslmode=require",
		"postgresql://db.example/h?password=hunter2&statement_cache_capacity=10": "postgresql://db.example/h",
		"postgres://u@/h?host=%2Fmy%20data":                                      "postgres://u@/h?host=%2Fmy%20data",
	} {
		got, err := forLibpq(given)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	_, err := forLibpq("host=db.example password=hunter2")
	require.Error(t, err)
	assert.NotContains(t, err.Error(), "hunter2")
}
