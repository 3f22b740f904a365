package app_test

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/alerts/webhook/webhooktest"
	"github.com/headroom/headroom/internal/app"
	"github.com/headroom/headroom/internal/app/apptest"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/auth/ssotest"
	"github.com/headroom/headroom/internal/localdb"
	"github.com/headroom/headroom/internal/mail/mailtest"
)

// hunt holds every secret that a test made, and every text that must have none of them.
type hunt struct {
	// secrets holds what each is, by its value.
	secrets map[string]string
	texts   map[string]string
}

func (h *hunt) keep(t *testing.T, what, secret string) string {
	t.Helper()
	require.GreaterOrEqual(t, len(secret), 16, what)
	h.secrets[secret] = what
	return secret
}

func (h *hunt) invent(t *testing.T, what string) string {
	t.Helper()
	return h.keep(t, what, rand.Text())
}

// found names each secret that is in a text: as it is, or as Postgres and JSON
// write bytes. It looks for a secret's end, since lists show the start of some.
func (h *hunt) found() (leaks []string) {
	for secret, what := range h.secrets {
		end := secret[len(secret)-14:]
		forms := []string{end, hex.EncodeToString([]byte(end))}
		for shift := range 3 {
			forms = append(forms, base64.StdEncoding.EncodeToString([]byte(end[shift:shift+12])))
		}
		if encoded, ok := strings.CutPrefix(secret, "whsec_"); ok {
			raw, _ := base64.StdEncoding.DecodeString(encoded)
			forms = append(forms, hex.EncodeToString(raw))
		}
		for where, text := range h.texts {
			for _, form := range forms {
				if strings.Contains(text, form) {
					leaks = append(leaks, what+" in "+where)
				}
			}
		}
	}
	return leaks
}

func TestNoSecretIsLoggedStoredOrRepeated(t *testing.T) {
	t.Parallel()
	h := &hunt{secrets: map[string]string{}, texts: map[string]string{}}
	stores, mail, receiver := apptest.NewStores(t), mailtest.Start(t), webhooktest.Start(t)
	redisPassword := h.invent(t, "Redis's password")
	require.NoError(t, stores.Redis.Client.Do(t.Context(), "ACL", "SETUSER", "app", "on", ">"+redisPassword, "~*", "+@all").Err())
	flags := []string{
		"--log-level=debug", "--secret-key=" + h.invent(t, "the secret key"), "--webhook-allow=" + receiver.Address, "--mail-from=" + mailtest.From,
		"--database-url=" + stores.DatabaseURL + "&password=" + h.invent(t, "Postgres's password"),
		"--redis-url=redis://app:" + redisPassword + "@" + stores.Redis.Addr, "--key-sources=header:X-API-Key,query:key",
	}
	provider := ssotest.Start(t)
	flags = append(flags, "--public-url=http://127.0.0.1", "--oidc-issuer="+provider.URL, "--oidc-client-id="+ssotest.ClientID,
		"--oidc-client-secret="+h.invent(t, "the single sign-on secret"))
	var outputs []*apptest.Output

	t.Run("in use", func(t *testing.T) {
		node := stores.Start(t, append(flags, "--smtp-url="+mail.URL)...)
		outputs = append(outputs, node.Output)
		h.signIn(t, node, mail)
		h.signOn(t, node, provider)
		h.callAndMisuse(t, node, h.issue(t, node, receiver))
	})
	t.Run("when other servers fail", func(t *testing.T) {
		// This mail server takes no password.
		smtp := strings.Replace(mail.URL, "://", "://app:"+h.invent(t, "the mail server's password")+"@", 1)
		node := stores.Start(t, append(flags, "--smtp-url="+smtp)...)
		outputs = append(outputs, node.Output)
		submit(t, node.URL+"/forgot-password", url.Values{"email": {"admin@example.com"}})
		require.Eventually(t, func() bool {
			return strings.Contains(node.Output.String(), "a queued job failed\" job=queue kind=mail")
		}, apptest.Patience, apptest.Tick)
		h.texts["the audit log"] = node.API(t, http.MethodGet, "/audit?limit=1000", "").Body
		h.texts["the metrics"] = apptest.Send(t, http.MethodGet, node.CheckURL+"/metrics", "").Body
	})
	// No node that runs gets a Stripe key, since it could then call Stripe.
	flags = append(flags, "--stripe-key=sk_test_"+h.invent(t, "the Stripe key"))
	for _, wrong := range []string{
		"--redis-url=redis://app:" + h.invent(t, "a wrong password") + "@" + stores.Redis.Addr,
		"--database-url=postgres://app:" + h.invent(t, "a password in a broken URL") + "%@",
		"--smtp-url=smtp://app:" + h.invent(t, "a password in a broken URL") + "%@",
		"--secret-key=" + h.invent(t, "another secret key"),
		"--oidc-issuer=no address",
		"--stripe-key=pk_" + h.invent(t, "a wrong kind of Stripe key"),
	} {
		output := new(apptest.Output)
		_, err := app.Open(t.Context(), app.Config{Settings: apptest.Settings(t, append(flags, wrong)...), Out: output, Log: output})
		require.Error(t, err)
		h.texts["errors"] += err.Error() + output.String()
	}

	for _, output := range outputs {
		for line := range strings.Lines(output.String()) {
			// The rest went to standard output, which is where the set-up link belongs.
			if strings.HasPrefix(line, "time=") {
				h.texts["the log"] += line
			}
		}
	}
	h.texts["the database"], h.texts["Redis"] = dumpPostgres(t, stores), dumpRedis(t, stores)
	for _, table := range []string{"river_job", "idempotent_requests", "audit_log", "sessions", "links", "webhooks"} {
		assert.Regexp(t, `COPY public\.`+table+` .*\n[^\n]{20}`, h.texts["the database"], "the dump has rows of %s", table)
	}
	assert.Contains(t, h.texts["the audit log"], "key.rotate")
	assert.Contains(t, h.texts["the log"], "msg=ready")
	assert.Contains(t, h.texts["the log"], "single sign-on failed")
	assert.Empty(t, h.found())

	h.secrets = map[string]string{"A name that is no secret": "a name"}
	assert.Contains(t, h.found(), "a name in the database", "the search finds what is there")
}

// signIn makes every kind of link, password and session.
func (h *hunt) signIn(t *testing.T, node *apptest.Node, mail *mailtest.Server) {
	t.Helper()
	require.Eventually(t, func() bool { return strings.Contains(node.Output.String(), "/setup?") }, apptest.Patience, apptest.Tick)
	link, password := h.keep(t, "the set-up link", linkSecret(t, node.Output.String())), h.invent(t, "a password")
	h.keep(t, "a session", submit(t, node.URL+"/setup", firstAdmin(link, password)).session(t).Value)
	h.keep(t, "a session", submit(t, node.URL+"/sign-in", credentials("admin@example.com", password)).session(t).Value)
	h.texts["errors"] += submit(t, node.URL+"/sign-in", credentials("admin@example.com", h.invent(t, "a wrong password"))).body
	h.texts["errors"] += submit(t, node.URL+"/setup", firstAdmin(link, password)).body
	submit(t, node.URL+"/sign-in", credentials(password, "typed into the wrong field"))

	submit(t, node.URL+"/forgot-password", url.Values{"email": {"admin@example.com"}})
	reset := h.keep(t, "a mailed link", linkSecret(t, mail.Await(t, "admin@example.com", "").Text))
	h.keep(t, "a session", submit(t, node.URL+"/password", url.Values{"token": {reset}, "password": {h.invent(t, "a new password")}}).session(t).Value)
}

// signOn has the provider accept a code, and then refuse it as used.
func (h *hunt) signOn(t *testing.T, node *apptest.Node, provider *ssotest.Provider) {
	t.Helper()
	visit := func(address string, cookies ...*http.Cookie) (page, *url.URL) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, node.URL+address, nil)
		require.NoError(t, err)
		for _, cookie := range cookies {
			request.AddCookie(cookie)
		}
		response, err := http.DefaultTransport.RoundTrip(request)
		require.NoError(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		next, _ := response.Location()
		h.texts["single sign-on's pages"] += fmt.Sprint(next) + string(body)
		return page{response.StatusCode, string(body), response.Cookies()}, next
	}
	provider.Person.Store(&ssotest.Person{Subject: "1", Email: "admin@example.com", Verified: true})
	begun, there := visit(auth.SSOPath)
	back, err := url.Parse(provider.Answer(there))
	require.NoError(t, err)
	h.keep(t, "the provider's code", back.Query().Get("code"))
	signedOn, _ := visit(back.RequestURI(), begun.cookies...)
	h.keep(t, "a session", signedOn.session(t).Value)
	refused, _ := visit(back.RequestURI(), begun.cookies...)
	require.Equal(t, http.StatusUnauthorized, refused.status)
}

// issue makes every secret that the management API does, each twice under one
// Idempotency-Key, and returns a key that works.
func (h *hunt) issue(t *testing.T, node *apptest.Node, receiver *webhooktest.Receiver) (key string) {
	t.Helper()
	post := func(path, body string) apptest.Reply {
		headers := []string{"Authorization", "Bearer " + node.Token, "Content-Type", "application/json", "Idempotency-Key", rand.Text()}
		first := apptest.Send(t, http.MethodPost, node.URL+"/api/v1"+path, body, headers...)
		h.texts["replays"] += apptest.Send(t, http.MethodPost, node.URL+"/api/v1"+path, body, headers...).Body
		return first
	}
	create := func(what, path, body string) apptest.Created {
		created := apptest.Decode[apptest.Created](t, post(path, body))
		h.keep(t, what, created.Secret)
		return created
	}
	h.keep(t, "a token from the command line", node.Token)
	create("a token", "/tokens", `{"name":"A name that is no secret","role":"service"}`)
	h.keep(t, "an invitation", linkSecret(t, post("/users", `{"email":"new@example.com","name":"New","role":"viewer"}`).Body))

	h.keep(t, "a key", node.Partner(t, "acme", `{"name":"Pro","quota":{"units":100}}`).Secret)
	adopt := `{"name":"old","secret":"` + h.invent(t, "an adopted key") + `"}`
	require.Equal(t, http.StatusCreated, post("/accounts/acme/keys", adopt).Status)
	h.texts["errors"] += post("/accounts/acme/keys", adopt).Body
	moved := post("/move-in", "account,name,plan,key\nmoved,Moved,acme,"+h.invent(t, "a key that moved in")+"\n")
	require.Equal(t, http.StatusOK, moved.Status, moved.Body)
	h.texts["errors"] += post("/move-in", "account,name,plan,key\nmuddled,Muddled,"+h.invent(t, "a key in the wrong column")+",acme\n").Body

	receiver.Status.Store(http.StatusInternalServerError)
	webhook := create("a webhook's secret", "/webhooks", `{"url":"`+receiver.URL+`"}`)
	create("a webhook's new secret", "/webhooks/"+webhook.ID+"/rotate", "")
	node.Post(t, "/webhooks/"+webhook.ID+"/test", "")
	require.Eventually(t, func() bool { return len(receiver.Calls()) > 0 }, apptest.Patience, apptest.Tick)

	rotated := create("a key", "/accounts/acme/keys", `{"name":"prod"}`)
	return create("a rotated key", "/keys/"+rotated.ID+"/rotate", `{"grace_seconds":60}`).Secret
}

func (h *hunt) callAndMisuse(t *testing.T, node *apptest.Node, key string) {
	t.Helper()
	check := func(body string) apptest.Reply {
		return apptest.Send(t, http.MethodPost, node.CheckURL+"/v1/check", body, "Authorization", "Bearer "+node.Token)
	}
	require.Equal(t, http.StatusOK, node.Forward(t, "", http.MethodGet, "/orders?key="+key).Status)
	once := `{"key":"` + key + `","method":"GET","path":"/orders?key=` + key + `","hold_seconds":60,"idempotency_key":"once"}`
	require.Contains(t, check(once).Body, `"allowed":true`)
	node.AwaitUnits(t, "acme", 2)

	mistaken := node.Client
	mistaken.Token = key
	for _, reply := range []apptest.Reply{
		check(once[:len(once)-1]), check(`{"key":["` + key + `"]}`), node.Ping(t, node.Token), node.Ping(t, h.invent(t, "an unknown key")),
		mistaken.API(t, http.MethodGet, "/plans", ""), node.API(t, http.MethodPost, "/accounts/acme/keys", `{"secret":["`+key+`"]}`),
		apptest.Send(t, http.MethodGet, node.CheckURL+"/nothing?key="+key, ""),
	} {
		require.GreaterOrEqual(t, reply.Status, http.StatusBadRequest)
		h.texts["errors"] += fmt.Sprint(reply)
	}
}

func dumpPostgres(t *testing.T, stores *apptest.Stores) string {
	t.Helper()
	tool, err := localdb.PostgresTool(t.Context(), "pg_dump", "")
	require.NoError(t, err)
	dump, err := exec.CommandContext(t.Context(), tool, stores.DatabaseURL).Output()
	require.NoError(t, err)
	return string(dump)
}

func dumpRedis(t *testing.T, stores *apptest.Stores) string {
	t.Helper()
	ctx, redis := t.Context(), stores.Redis.Client
	require.NoError(t, redis.ConfigSet(ctx, "rdbcompression", "no").Err())
	keys := redis.Keys(ctx, "*").Val()
	require.GreaterOrEqual(t, len(keys), 2, "a shard and an idempotent check")
	var dump strings.Builder
	for _, key := range keys {
		value, err := redis.Dump(ctx, key).Result()
		require.NoError(t, err)
		dump.WriteString(key + value)
	}
	return dump.String()
}
