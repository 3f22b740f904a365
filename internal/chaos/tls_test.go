package chaos

import (
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/app/apptest"
	"github.com/headroom/headroom/internal/testenv"
)

// loopbackCertificate writes out the certificate that httptest has for 127.0.0.1.
func loopbackCertificate(t *testing.T) (certificate, key string) {
	t.Helper()
	server := httptest.NewTLSServer(http.NotFoundHandler())
	server.Close()
	private, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	write := func(kind string, content []byte) string {
		path := filepath.Join(t.TempDir(), "tls.pem")
		require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}), 0o600))
		return path
	}
	return write("CERTIFICATE", server.Certificate().Raw), write("PRIVATE KEY", private)
}

func TestANodeReachesRedisOverTLSAsAnACLUser(t *testing.T) {
	t.Parallel()
	certificate, key := loopbackCertificate(t)
	redis, port := testenv.Deploy(t, testenv.Layout{Topology: testenv.Single}).Servers[0], testenv.Port()
	require.NoError(t, redis.Client.Do(t.Context(), "config", "set",
		"tls-cert-file", certificate, "tls-key-file", key, "tls-auth-clients", "no", "tls-port", port).Err())
	stores := &apptest.Stores{Redis: redis}
	stores.Pool, stores.DatabaseURL = testenv.Database(t)
	serve := func(password string, env ...string) *apptest.Process {
		return apptest.Exec(t, env, append([]string{"serve"}, stores.Flags("--listen=127.0.0.1:0", "--check-listen=127.0.0.1:0",
			"--redis-timeout=3s", "--redis-url=rediss://headroom:"+password+"@127.0.0.1:"+port)...)...)
	}
	trust := "SSL_CERT_FILE=" + certificate

	for cause, refused := range map[string]*apptest.Process{"certificate": serve("secret"), "WRONGPASS": serve("hunter2", trust)} {
		assert.NotZero(t, refused.Wait(t))
		assert.Contains(t, refused.Stderr.String(), cause)
		assert.NotContains(t, refused.Stderr.String(), "hunter2")
	}

	node := serve("secret", trust).Ready(t)
	node.Token = stores.Token(t, "admin")
	reply := node.Ping(t, node.Partner(t, "acme", `{"name":"Pro","quota":{"units":10}}`).Secret)
	assert.Equal(t, []string{"9", ""}, []string{reply.Header.Get(client.HeaderQuotaRemaining), reply.Header.Get(client.HeaderDegraded)})
	node.AwaitUnits(t, "acme", 1)
	for _, denial := range redis.Client.ACLLog(t.Context(), 10).Val() {
		assert.Equal(t, "auth", denial.Reason, "the ACL lacks %s", denial.Object)
	}
}

func TestTheManualGivesTheSettingsThatAreTested(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../../docs/reliability.md")
	require.NoError(t, err)
	wanted := []string{testenv.ACL, behindPgBouncer}
	for _, f := range faults {
		wanted = append(wanted, "`"+f.name+"`")
	}
	for _, text := range wanted {
		assert.Contains(t, string(manual), text)
	}
}
