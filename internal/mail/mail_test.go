package mail

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	gomail "github.com/wneessen/go-mail"

	"github.com/headroom/headroom/internal/mail/mailtest"
)

func TestMailGoesOverTLSWithALogin(t *testing.T) {
	t.Parallel()
	// Its certificate names example.com and 127.0.0.1.
	certified := httptest.NewTLSServer(nil)
	certified.Close()
	roots := x509.NewCertPool()
	roots.AddCert(certified.Certificate())
	serverTLS := &tls.Config{Certificates: certified.TLS.Certificates}
	trust := gomail.WithTLSConfig(&tls.Config{RootCAs: roots, ServerName: "example.com"})

	send := func(sink *mailtest.Server, login string, options ...gomail.Option) error {
		scheme, address, _ := strings.Cut(sink.URL, "://")
		host := address
		if scheme == "smtp" {
			// A loopback host is exempt from STARTTLS, so the sink goes by another name.
			host, options = "example.com", append(options, gomail.WithDialContextFunc(func(ctx context.Context, network, _ string) (net.Conn, error) {
				return new(net.Dialer).DialContext(ctx, network, address)
			}))
		}
		server, err := ParseServer(scheme+"://"+login+"@"+host, mailtest.From)
		require.NoError(t, err)
		server.options = append(server.options, options...)
		return (&Service{server: server}).Send(t.Context(), Message{To: "dev@example.com", Subject: "Hello"})
	}

	for _, implicit := range []bool{false, true} {
		sink := mailtest.StartWith(t, mailtest.Security{TLS: serverTLS, Implicit: implicit, Login: "me:p@ss"})
		require.ErrorContains(t, send(sink, "me:p%40ss"), "certificate")
		err := send(sink, "me:mistaken", trust)
		require.ErrorContains(t, err, "535")
		assert.NotContains(t, err.Error(), "mistaken")
		assert.Empty(t, sink.Messages())

		require.NoError(t, send(sink, "me:p%40ss", trust))
		assert.Len(t, sink.Messages(), 1)
	}
	assert.ErrorContains(t, send(mailtest.Start(t), "me:p%40ss", trust), "STARTTLS")
}
