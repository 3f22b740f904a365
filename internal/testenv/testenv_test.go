package testenv_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestDatabasesAreMigratedAndSeparate(t *testing.T) {
	t.Parallel()
	first, _ := testenv.Database(t)
	second, _ := testenv.Database(t)
	_, err := first.Exec(t.Context(), "UPDATE install SET policy_version = 7")
	require.NoError(t, err)

	var version int64
	require.NoError(t, second.QueryRow(t.Context(), "SELECT policy_version FROM install").Scan(&version))
	assert.Zero(t, version)
}

func TestRedisComesBackFromItsLastSave(t *testing.T) {
	t.Parallel()
	ctx, redis := t.Context(), testenv.NewRedis(t)
	require.NoError(t, redis.Client.Set(ctx, "n", "lost", 0).Err())
	redis.Kill()
	redis.Start()
	require.NoError(t, redis.Client.Ping(ctx).Err())
	assert.Zero(t, redis.Client.DBSize(ctx).Val())

	require.NoError(t, redis.Client.Set(ctx, "n", "saved", 0).Err())
	redis.Save()
	require.NoError(t, redis.Client.Set(ctx, "n", "later", 0).Err())
	redis.Pause()
	redis.Resume()
	redis.Kill()
	redis.Start()
	assert.Equal(t, "saved", redis.Client.Get(ctx, "n").Val())
}
