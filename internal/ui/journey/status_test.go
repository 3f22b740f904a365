package journey

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnOperatorWatchesANodeGetIntoTrouble(t *testing.T) {
	t.Parallel()
	stores := newStores(t)
	_, b := startOn(t, stores)
	b.open("/settings")
	b.press("Status")
	b.await("Healthy")
	assert.Contains(t, b.text(), "Nothing needs attention.")
	b.inspect("status-well")

	now := stores.Clock.Now()
	_, err := stores.Pool.Exec(t.Context(), `INSERT INTO nodes VALUES
		(1, 'embedded', $1, 'v1.4.0-0.20270301120000-0123456789ab', true, $2, $3, 0, 1200, true, 95000),
		(2, 'server', 'gateway-2/41', 'v1.3.2', false, $2, $4, 0, 0, false, 0)`,
		strings.Repeat("orders-service-", 4)+"/7", now.Add(-72*time.Hour), now, now.Add(-5*time.Minute))
	require.NoError(t, err)
	b.await("1 node without Redis")
	assert.Contains(t, b.text(), "1 node not heard from")
	b.inspect("status-troubled")
}
