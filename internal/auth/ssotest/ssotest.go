// Package ssotest is an OpenID Connect provider on loopback, for tests. It signs
// in whoever the test names, and insists on PKCE.
package ssotest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"
)

// ClientID is the one client that the provider's tokens are for.
const ClientID = "headroom"

// Person is who is signed in at the provider.
type Person struct {
	Subject  string `json:"sub"`
	Email    string `json:"email"`
	Verified bool   `json:"email_verified"`
	// Thin leaves the email out of the ID token, to the user info endpoint.
	Thin bool `json:"-"`
}

// Provider is a running provider. Its URL is its issuer.
type Provider struct {
	URL    string
	Person atomic.Pointer[Person]
	Down   atomic.Bool

	key      *ecdsa.PrivateKey
	requests sync.Map
}

// Start returns a provider that stops when the test ends.
func Start(t testing.TB) *Provider {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	p := &Provider{key: key}
	server := httptest.NewServer(p)
	t.Cleanup(server.Close)
	p.URL = server.URL
	return p
}

func (p *Provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	switch path := r.URL.Path; {
	case p.Down.Load():
		w.WriteHeader(http.StatusBadGateway)
	case path == "/auth":
		http.Redirect(w, r, p.Answer(r.URL), http.StatusFound) //nolint:gosec // A provider for tests, on loopback.
	case path == "/token":
		p.token(w, r)
	case path == "/userinfo":
		_ = json.NewEncoder(w).Encode(p.Person.Load())
	case path == "/keys":
		(&oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: p.key.Public(), KeyID: "1", Algorithm: oidc.ES256}}}).ServeHTTP(w, r)
	default:
		_, _ = fmt.Fprintf(w, `{"issuer":%q,"authorization_endpoint":"%[1]s/auth","token_endpoint":"%[1]s/token","jwks_uri":"%[1]s/keys",
			"userinfo_endpoint":"%[1]s/userinfo","id_token_signing_alg_values_supported":["ES256"]}`, p.URL)
	}
}

// Answer returns where the provider sends a browser that came to the given address.
func (p *Provider) Answer(address *url.URL) string {
	request, code := address.Query(), rand.Text()
	p.requests.Store(code, request)
	return request.Get("redirect_uri") + "?" + url.Values{"code": {code}, "state": {request.Get("state")}}.Encode()
}

func (p *Provider) token(w http.ResponseWriter, r *http.Request) {
	stored, _ := p.requests.LoadAndDelete(r.FormValue("code"))
	request, _ := stored.(url.Values)
	if request.Get("code_challenge") != oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) {
		http.Error(w, `{"error":"invalid_grant"}`, http.StatusBadRequest)
		return
	}
	who := p.Person.Load()
	claims := fmt.Sprintf(`"iss":%q,"aud":%q,"exp":%d,"nonce":%q,"sub":%q`, p.URL, ClientID, time.Now().Add(time.Hour).Unix(), request.Get("nonce"), who.Subject)
	if !who.Thin {
		claims += fmt.Sprintf(`,"email":%q,"email_verified":%t`, who.Email, who.Verified)
	}
	_, _ = fmt.Fprintf(w, `{"access_token":"made-up","token_type":"Bearer","id_token":%q}`, oidctest.SignIDToken(p.key, "1", oidc.ES256, "{"+claims+"}")) //nolint:gosec // As above.
}
