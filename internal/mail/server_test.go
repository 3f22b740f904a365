package mail

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	gomail "github.com/wneessen/go-mail"
)

func TestTLSIsRequiredUnlessTheServerIsLocalOrTheURLSaysSo(t *testing.T) {
	t.Parallel()
	for url, want := range map[string]string{
		"smtp://me:p%40ss@mail.example.com": "mail.example.com:587 TLSMandatory",
		"smtps://mail.example.com":          "mail.example.com:465 TLSMandatory",
		"smtp://relay.example.com?tls=off":  "relay.example.com:25 NoTLS",
		"smtp://localhost:1025/":            "localhost:1025 NoTLS",
	} {
		server, err := ParseServer(url, "Example <alerts@example.com>")
		require.NoError(t, err, url)
		client, err := gomail.NewClient(server.host, server.options...)
		require.NoError(t, err, url)
		assert.Equal(t, want, client.ServerAddr()+" "+client.TLSPolicy())
	}
	for _, url := range []string{"mail.example.com:25", "http://mail.example.com", "smtp://", "smtp://a:0", "smtp://a:99999", "smtps://a?tls=off", "smtp://me:p/ss@a"} {
		_, err := ParseServer(url, "alerts@example.com")
		assert.ErrorIs(t, err, ErrURL, url)
	}
	_, err := ParseServer("smtp://localhost", "")
	assert.ErrorIs(t, err, ErrFrom)
}
