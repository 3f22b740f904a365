package auth

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/fault"
)

func TestHashingWaitsForATurnEvenWithNoStoredHash(t *testing.T) {
	t.Parallel()
	h := newHasher(1)
	h.turns <- struct{}{}
	gaveUp, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := h.verify(gaveUp, "password", nil)
	require.True(t, fault.Is(err, fault.TooMany))

	<-h.turns
	ok, err := h.verify(t.Context(), "password", nil)
	require.NoError(t, err)
	require.False(t, ok)
}

func TestHashOfAnotherCostStillVerifies(t *testing.T) {
	t.Parallel()
	h := newHasher(1)
	old := newPasswordHash()
	old.memoryKiB, old.passes = 64, 3
	var err error
	old.key, err = h.derive(t.Context(), "password", old)
	require.NoError(t, err)
	ok, err := h.verify(t.Context(), "password", new(old.encode()))
	require.NoError(t, err)
	require.True(t, ok)
}
