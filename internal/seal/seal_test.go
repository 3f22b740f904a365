package seal_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/seal"
)

func TestASecretOpensOnlyWholeAndWithItsKeyAndPurpose(t *testing.T) {
	t.Parallel()
	secret, box := []byte("a made-up secret"), seal.New("key", "purpose")
	sealed := box.Seal(secret)
	assert.NotContains(t, string(sealed), string(secret))
	assert.NotEqual(t, sealed, box.Seal(secret))
	opened, err := seal.New("key", "purpose").Open(sealed)
	require.NoError(t, err)
	assert.Equal(t, secret, opened)

	for _, other := range []seal.Box{seal.New("other", "purpose"), seal.New("key", "other")} {
		_, err = other.Open(sealed)
		assert.ErrorContains(t, err, "HEADROOM_SECRET_KEY")
	}
	for _, damaged := range [][]byte{nil, sealed[1:], sealed[:len(sealed)-1]} {
		_, err = box.Open(damaged)
		assert.Error(t, err)
	}
}
