package accounts_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/fault"
)

func TestReassignMovesOnlyThatPersonsAccounts(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	leaving, staying, viewer := f.user(access.Manager), f.user(access.Admin), f.user(access.Viewer)
	f.put("acme", fmt.Sprintf(`{"name":"Acme","plan":"pro","manager_id":"%d"}`, leaving))
	f.put("other", onPro)

	_, err := f.Reassign(t.Context(), manager, leaving, &staying)
	assertFault(t, err, fault.Forbidden)
	for _, to := range []int64{viewer, leaving} {
		_, err = f.Reassign(t.Context(), admin, leaving, &to)
		assertFault(t, err, fault.Invalid, "manager_id")
	}

	moved, err := f.Reassign(t.Context(), admin, leaving, &staying)
	require.NoError(t, err)
	assert.Equal(t, 1, moved)
	assert.Equal(t, &staying, f.get("acme").ManagerID)
	assert.Nil(t, f.get("other").ManagerID)
	var subject string
	require.NoError(t, f.store.Pool.QueryRow(t.Context(),
		"SELECT subject FROM audit_log WHERE action = 'account.reassign' AND account_id = $1", f.get("acme").ID).Scan(&subject))
	assert.Equal(t, "acme", subject)

	_, err = f.Reassign(t.Context(), admin, staying, nil)
	require.NoError(t, err)
	assert.Nil(t, f.get("acme").ManagerID)
}
