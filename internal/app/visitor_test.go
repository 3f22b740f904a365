package app_test

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// page is the answer to a form, before any redirect.
type page struct {
	status  int
	body    string
	cookies []*http.Cookie
}

// submit posts a form. Headers are pairs of name and value, and may name the Host.
func submit(t *testing.T, address string, form url.Values, headers ...string) page {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, address, strings.NewReader(form.Encode()))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultTransport.RoundTrip(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return page{response.StatusCode, string(body), response.Cookies()}
}

// session returns the cookie of a sign-in that must have succeeded.
func (p page) session(t *testing.T) *http.Cookie {
	t.Helper()
	for _, cookie := range p.cookies {
		if strings.HasSuffix(cookie.Name, "headroom_session") {
			return cookie
		}
	}
	require.FailNow(t, "not signed in", "%d %s", p.status, p.body)
	return nil
}

func asHeader(cookie *http.Cookie) string { return cookie.Name + "=" + cookie.Value }

func linkSecret(t *testing.T, text string) string {
	t.Helper()
	found := captures(`\?token=(\w+)`, text)
	require.NotEmpty(t, found, text)
	return found[0]
}

func firstAdmin(link, password string) url.Values {
	return url.Values{"token": {link}, "name": {"Test admin"}, "email": {"admin@example.com"}, "password": {password}}
}

func credentials(email, password string) url.Values {
	return url.Values{"email": {email}, "password": {password}}
}
