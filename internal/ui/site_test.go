package ui

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/services"
	"github.com/headroom/headroom/internal/testenv"
	"github.com/headroom/headroom/internal/usage"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var system = access.System()

// site is the pages on a database of their own.
type site struct {
	Config
	t      *testing.T
	clock  *testenv.Clock
	router *echo.Echo
}

func newEmptySite(t *testing.T) *site {
	t.Helper()
	store, clock := testenv.Store(t)
	enforcer := must(enforce.Open(t.Context(), enforce.Config{
		Pool: store.Pool, RedisURL: testenv.NewRedis(t).URL, Clock: clock.Now, RedisTimeout: time.Minute, Logger: slog.New(slog.DiscardHandler),
	}))
	t.Cleanup(func() { require.NoError(t, enforcer.Close(context.Background())) })
	store.Published = enforcer.Sync
	config := Config{Set: services.New(store, enforcer, services.Outbound{}), Logger: slog.New(slog.NewTextHandler(t.Output(), nil))}
	return &site{Config: config, t: t, clock: clock, router: (&handler{config}).router()}
}

// newSite has the plan pro, with 1,000 units a month, and on it the account acme
// in Berlin. It is a demo's database, where signing in costs no password hash.
func newSite(t *testing.T) *site {
	t.Helper()
	s := newEmptySite(t)
	_, err := s.Store.Pool.Exec(t.Context(), "UPDATE install SET demo = true")
	require.NoError(t, err)
	must(s.Plans.Put(t.Context(), system, "pro", plans.Input{
		Name: "Pro", Limits: []plans.Limit{{Name: "burst", Limit: 100, WindowSeconds: 10}},
		Quota: &plans.Quota{Units: 1000, Overage: plans.Bill}, Price: &plans.Price{Currency: "USD", Base: "499", OveragePerUnit: "0.01"},
	}))
	s.addAccount("acme", "Acme")
	return s
}

// must is for setting up, which is not what a test is about.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (s *site) addAccount(slug, name string) {
	must(s.Accounts.Put(s.t.Context(), system, slug, accounts.Input{Name: &name, Plan: new("pro"), TimeZone: new("Europe/Berlin")}))
}

func (s *site) account(slug string) accounts.Account {
	return must(s.Accounts.Get(s.t.Context(), system, slug))
}

// post writes one call of now to the ledger.
func (s *site) post(slug string, included, overage int64, origin usage.Origin) {
	ctx, account, now := s.t.Context(), s.account(slug), s.clock.Now()
	origin.Account, origin.Period, origin.Minute = account.ID, account.Calendar.At(now).Start.Unix(), now.Unix()/60
	entry := usage.Entry{Origin: origin, Calls: 1, Tariff: usage.Tariff{Price: must(s.Accounts.Plan(ctx, system, slug)).Prices[0].ID}}
	for kind, units := range map[usage.Kind]int64{usage.Included: included, usage.Overage: overage} {
		if units > 0 {
			entry.Draws = append(entry.Draws, usage.Draw{Counter: usage.Counter{Account: account.ID, Period: origin.Period, Kind: kind}, Units: units})
		}
	}
	require.NoError(s.t, pgx.BeginFunc(ctx, s.Store.Pool, func(tx pgx.Tx) error {
		return usage.Post(ctx, tx, now, func(each func(*usage.Entry)) error {
			each(&entry)
			return nil
		})
	}))
}

// visitor is a browser without JavaScript.
type visitor struct {
	*site
	cookies map[string]string
	header  http.Header
}

func (s *site) signedOut() *visitor {
	return &visitor{site: s, cookies: map[string]string{}, header: http.Header{}}
}

// as signs in a new person. A partner belongs to the given accounts.
func (s *site) as(role access.Role, slugs ...string) *visitor {
	s.t.Helper()
	in := auth.NewUser{Email: string(role) + strings.Join(slugs, "") + "@example.com", Name: "Test " + string(role), Role: role}
	for _, slug := range slugs {
		in.Accounts = append(in.Accounts, auth.Membership{Account: slug, Role: access.Owner})
	}
	user, _, err := s.Auth.CreateUser(s.t.Context(), system, in)
	require.NoError(s.t, err)
	v := s.signedOut()
	require.Equal(s.t, http.StatusSeeOther, v.get(must(s.Auth.DemoLink(s.t.Context(), system, user.ID)).Path).Code)
	return v
}

type reply struct {
	*httptest.ResponseRecorder
	by       *visitor
	document func() *html.Node
}

func (v *visitor) send(method, path, contentType string, body io.Reader) reply {
	r := httptest.NewRequestWithContext(v.t.Context(), method, path, body)
	r.Header = v.header.Clone()
	r.Header.Set("Content-Type", contentType)
	for name, value := range v.cookies {
		r.AddCookie(&http.Cookie{Name: name, Value: value})
	}
	w := httptest.NewRecorder()
	v.router.ServeHTTP(w, r)
	for _, line := range w.Header().Values("Set-Cookie") {
		c := must(http.ParseSetCookie(line))
		if v.cookies[c.Name] = c.Value; c.MaxAge < 0 {
			delete(v.cookies, c.Name)
		}
	}
	return reply{w, v, sync.OnceValue(func() *html.Node { return must(html.Parse(strings.NewReader(w.Body.String()))) })}
}

func (v *visitor) get(path string) reply { return v.send(http.MethodGet, path, "", nil) }

func (v *visitor) submit(path string, values url.Values) reply {
	return v.send(http.MethodPost, path, echo.MIMEApplicationForm, strings.NewReader(values.Encode()))
}

// fill opens the form that posts to its own address, types pairs of name and
// value over what it holds, and sends it.
func (v *visitor) fill(path string, pairs ...string) reply {
	v.t.Helper()
	action, _, _ := strings.Cut(path, "?")
	return v.submit(action, v.get(path).form(action, pairs...))
}

func (r reply) location() string { return r.Header().Get("Location") }

// follow requires a redirect, and opens where it leads.
func (r reply) follow() reply {
	r.by.t.Helper()
	require.Equal(r.by.t, http.StatusSeeOther, r.Code, r.text())
	return r.by.get(r.location())
}

func attribute(n *html.Node, name string) (string, bool) {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}

func find(root *html.Node, name, value string) *html.Node {
	for n := range root.Descendants() {
		if found, _ := attribute(n, name); found == value {
			return n
		}
	}
	return &html.Node{}
}

func textOf(root *html.Node) string {
	var words []string
	for n := range root.Descendants() {
		if n.Type == html.TextNode {
			words = append(words, strings.Fields(n.Data)...)
		}
	}
	return strings.Join(words, " ")
}

// text is what a reader sees, with one space between words.
func (r reply) text() string { return textOf(r.document()) }

// problem is the error that an input is described by.
func (r reply) problem(name string) string {
	document := r.document()
	describers, _ := attribute(find(document, "name", name), "aria-describedby")
	for id := range strings.FieldsSeq(describers) {
		if strings.HasSuffix(id, "-error") {
			return textOf(find(document, "id", id))
		}
	}
	return ""
}

// form returns what a browser would send to action, after typing the given
// pairs of name and value. A checkbox is ticked by any value but "".
func (r reply) form(action string, pairs ...string) url.Values {
	r.by.t.Helper()
	form, values := find(r.document(), "action", action), url.Values{}
	require.Equal(r.by.t, "form", form.Data, "no form posts to %s on: %s", action, r.text())
	for n := range form.Descendants() {
		name, named := attribute(n, "name")
		value, _ := attribute(n, "value")
		kind, _ := attribute(n, "type")
		_, checked := attribute(n, "checked")
		_, selected := attribute(n, "selected")
		if list, _ := attribute(n.Parent, "name"); n.Parent.Data == "select" && (selected || !values.Has(list)) {
			values.Set(list, value)
		} else if named && n.Data == "input" && (kind != "checkbox" || checked) {
			values.Set(name, cmp.Or(value, checkbox(checked)))
		}
	}
	for i := 0; i < len(pairs); i += 2 {
		require.NotEmpty(r.by.t, find(form, "name", pairs[i]).Data, "no input %s", pairs[i])
		values.Set(pairs[i], pairs[i+1])
	}
	return values
}
