package journey

import (
	"fmt"
	"net/http"
	"regexp"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/app/apptest"
	"github.com/headroom/headroom/internal/testenv"
)

const password = "a long made-up password"

var (
	setupLink    = regexp.MustCompile(`/setup\?token=\w+`)
	passwordLink = regexp.MustCompile(`/password\?token=\w+`)
)

// newStores returns empty stores whose clock stands at noon UTC on 10 March
// 2027 until the test moves it, so that no window passes while the browser works.
func newStores(t *testing.T) *apptest.Stores {
	t.Helper()
	stores := apptest.NewStores(t)
	stores.Clock = testenv.NewClock(time.Date(2027, 3, 10, 12, 0, 0, 0, time.UTC))
	return stores
}

// start returns a new node, and a browser in which its first admin has signed in.
func start(t *testing.T) (*apptest.Node, *browser) {
	t.Helper()
	return startOn(t, newStores(t))
}

// startOn is start for a test that needs the clock, the database or flags of `headroom serve`.
func startOn(t *testing.T, stores *apptest.Stores, flags ...string) (*apptest.Node, *browser) {
	t.Helper()
	node := stores.Start(t, flags...)
	b := newBrowser(t, node.URL)
	setUp(b, node)
	return node, b
}

// setUp makes a node's first admin, by the link that it printed.
func setUp(b *browser, node *apptest.Node) {
	b.t.Helper()
	b.open(setupLink.FindString(node.Output.String()))
	b.fill("Your name", "Test admin", "Email", "admin@example.com", "New password", password)
	b.press("Create admin and sign in")
}

// person is the API's body for "Test <role>", <role>@example.com. A partner owns the account.
func person(role string, account ...string) string {
	memberships := ""
	if len(account) > 0 {
		memberships = fmt.Sprintf(`,"accounts":[{"account":%q,"role":"owner"}]`, account[0])
	}
	return fmt.Sprintf(`{"email":"%s@example.com","name":"Test %[1]s","role":%[1]q%s}`, role, memberships)
}

// become adds a person through the API, and signs in as them by their link.
func become(t *testing.T, node *apptest.Node, b *browser, person string) {
	t.Helper()
	b.open(passwordLink.FindString(node.API(t, http.MethodPost, "/users", person).Body))
	b.fill("New password", password)
	b.press("Save and sign in")
}

// join is become in a browser of the person's own, so that two people can work at once.
func join(t *testing.T, node *apptest.Node, person string) *browser {
	t.Helper()
	b := newBrowser(t, node.URL)
	become(t, node, b, person)
	return b
}
