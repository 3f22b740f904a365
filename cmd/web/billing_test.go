package main

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/alerts/webhook/webhooktest"
	"github.com/headroom/headroom/internal/app/apptest"
)

func TestAStatementIsAnnouncedExportedAndReconciled(t *testing.T) {
	t.Parallel()
	stores, receiver := apptest.NewStores(t), webhooktest.Start(t)
	node := stores.Serve(t, "--webhook-allow", receiver.Address)
	webhook := node.Post(t, "/webhooks", `{"url":"`+receiver.URL+`","events":["statement.frozen"]}`)
	start := time.Now().UTC().AddDate(0, 0, -40).Format(time.RFC3339)
	node.Put(t, "/plans/pro", `{"name":"Pro","price":{"currency":"USD","base":"499"}}`)
	node.Put(t, "/accounts/acme", `{"name":"=Acme","plan":"pro","starts_at":"`+start+`","billing_anchor":"`+start+`"}`)
	admit(t, node, node.Post(t, "/accounts/acme/keys", `{"name":"prod"}`).Secret, 3)
	node.AwaitUnits(t, "acme", 3)
	frozen := receiver.Await(t, "statement.frozen", 1)[0]
	require.NoError(t, frozen.Verify(webhook.Secret))
	assert.Regexp(t, `"S-000001".*"499.00"|"499.00".*"S-000001"`, string(frozen.Body))

	env := []string{"HEADROOM_DATABASE_URL=" + stores.DatabaseURL, "HEADROOM_REDIS_URL=" + stores.Redis.URL}
	output := func(status int, args ...string) string {
		p := apptest.Exec(t, env, args...)
		require.Equal(t, status, p.Wait(t), p.Stderr.String())
		return p.Stdout.String()
	}
	assert.Regexp(t, `\nS-000001,[\d-]+,acme,'=Acme,.*,USD,499.00\n$`, output(0, "export", "statements", "--account", "acme"))
	assert.Contains(t, output(0, "export", "report", "utilisation"), "\nacme,'=Acme,pro,Pro,")
	assert.Contains(t, refusal(t, apptest.Exec(t, env, "export", "report", "profit")), "choose from utilisation, overage")

	file := filepath.Join(t.TempDir(), "month.xlsx")
	output(0, "export", "statements", "-o", file)
	assert.Contains(t, refusal(t, apptest.Exec(t, env, "export", "statements", "--month", "March", "-o", file)), "month must be a year and a month")
	kept, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, "PK", string(kept[:2]), "a failure leaves the file that was there")

	assert.Contains(t, output(0, "reconcile"), "Redis against the ledger: 1 compared, 0 in flight, 0 different\n")
	require.Zero(t, node.Stop(t, syscall.SIGTERM))
	_, err = stores.Pool.Exec(t.Context(), "UPDATE usage_counters SET calls = 4 WHERE kind = 1")
	require.NoError(t, err)
	assert.Regexp(t, `acme: period from \S+: Allowed calls by day: 3, should be 4\n`, output(differencesStatus, "reconcile"))
	assert.Contains(t, refusal(t, apptest.Exec(t, env[:1], "reconcile", "--data-dir", t.TempDir())), "HEADROOM_REDIS_URL")
}
