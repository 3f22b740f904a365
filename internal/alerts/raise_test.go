package alerts_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/alerts"
)

func TestStatementsWaitForOtherAlerts(t *testing.T) {
	t.Parallel()
	f := newFixture(t, false)
	f.webhook(alerts.Company, "https://hooks.example.com/all")
	f.raise(alerts.Event{AccountID: f.acme, Type: alerts.StatementFrozen, Key: "1", Data: alerts.Statement{}})
	f.raise(f.expiring(f.acme, 1))
	assert.Equal(t, "4 1", f.text("SELECT string_agg(priority::text, ' ' ORDER BY id) FROM river_job"))
}

func TestADeliveryThatTheQueueLostEndsAsFailed(t *testing.T) {
	t.Parallel()
	f := newFixture(t, false)
	f.webhook(f.acme, "https://hooks.example.com/acme")
	f.raise(f.expiring(f.acme, 1))
	f.exec("UPDATE alert_deliveries SET attempts = 9, attempted_at = created_at")
	for _, want := range []alerts.State{alerts.Pending, alerts.Failed} {
		f.clock.Advance(48 * time.Hour)
		require.NoError(t, f.Cleanup(t.Context()))
		assert.Equal(t, want, f.log(admin, f.acme)[0].State)
	}
}

func TestAGuestGetsNoMail(t *testing.T) {
	t.Parallel()
	f := newFixture(t, false)
	guest := f.member("unproved@example.com", access.Owner)
	f.exec("UPDATE users SET guest_of = $1", f.acme)
	f.raise(f.expiring(f.acme, 1))
	_, err := f.TestMail(t.Context(), guest, f.acme)
	require.ErrorContains(t, err, "not confirmed")
	assert.Empty(t, f.log(admin, f.acme))
}
