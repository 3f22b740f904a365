package journey

import (
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/app"
	"github.com/headroom/headroom/internal/app/apptest"
	"github.com/headroom/headroom/internal/auth/ssotest"
)

func TestFirstStepsEndInAMeteredCallThatSearchAndAuditFind(t *testing.T) {
	t.Parallel()
	node, b := start(t)
	assert.Contains(t, b.text(), "Create a plan")
	node.Put(t, "/plans/pro", `{"name":"Pro"}`)
	node.Put(t, "/accounts/acme", `{"name":"Acme","plan":"pro"}`)
	b.open("/")
	b.press("Issue a key to try")
	line := regexp.MustCompile(`curl -i -H '(\S+): (\w+)' (\S+)`).FindStringSubmatch(b.text())
	require.NotNil(t, line, b.text())
	require.Equal(t, http.StatusOK, apptest.Send(t, http.MethodGet, line[3], "", line[1], line[2]).Status)
	b.await("The first call is metered")

	b.fill("Find an account, person or key", line[2])
	b.load(chromedp.Submit(labelled("Find an account, person or key")))
	b.press("First call, of Acme")
	assert.Contains(t, b.text(), "All keys share the account's quota.")

	b.press("Settings")
	b.press("Audit log")
	b.choose("Person", "Test admin")
	b.press("Show")
	assert.Contains(t, b.text(), "Key created “First call”")
	assert.Contains(t, b.download("Download CSV").Body, "key.create")
}

func TestAPersonFromInvitationToErasure(t *testing.T) {
	t.Parallel()
	provider, stores := ssotest.Start(t), newStores(t)
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, free.Close())
	address := free.Addr().String()
	provider.Down.Store(true)
	node, b := startOn(t, stores, "--listen="+address, "--public-url=http://"+address, "--oidc-issuer="+provider.URL, "--oidc-client-id="+ssotest.ClientID)
	b.open("/people")
	b.press("Invite a person")
	b.fill("Name", "Test manager", "Email", "manager@example.com")
	b.press("Invite")
	assert.Contains(t, b.text(), node.URL+"/password?token=")

	b.open("/tokens")
	b.press("New token")
	b.fill("Name", "crm")
	b.choose("Role", "Viewer")
	b.choose("Owner", "Test manager")
	b.press("Create token")
	script := apptest.Client{URL: node.URL, Token: regexp.MustCompile(`hrt_\w+`).FindString(b.text())}
	assert.Equal(t, http.StatusOK, script.API(t, http.MethodGet, "/plans", "").Status)

	b.press("Sign out")
	b.open("/people")
	b.pressRefused("Continue with single sign-on", http.StatusServiceUnavailable)
	provider.Down.Store(false)
	provider.Person.Store(&ssotest.Person{Subject: "1", Email: "manager@example.com", Verified: true})
	b.press("Continue with single sign-on")
	assert.Contains(t, b.text(), "admin@example.com")

	link, err := app.RecoverAdmin(t.Context(), app.Storage{DatabaseURL: stores.DatabaseURL}, node.URL, " Admin@example.com")
	require.NoError(t, err)
	// The command goes by the machine's clock.
	stores.Clock.Set(time.Now())
	b.open(strings.TrimPrefix(link, node.URL))
	b.fill("New password", password)
	b.press("Save and sign in")
	b.open("/people")
	b.press("Test manager")
	b.press("Deactivate")
	b.press("Deactivate")
	assert.Equal(t, http.StatusUnauthorized, script.API(t, http.MethodGet, "/plans", "").Status)
	b.press("Erase")
	b.fill("Their email", "manager@example.com")
	b.press("Erase for good")
	b.press("What they changed")
	assert.Contains(t, b.text(), "bound to single sign-on")
	assert.NotContains(t, b.text(), "Test manager")
}
