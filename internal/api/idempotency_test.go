package api_test

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/api"
)

const createKey = "POST /accounts/acme/keys"

func requireNotStored(t *testing.T, dump, secret string) {
	t.Helper()
	require.NotContains(t, dump, secret)
	require.NotContains(t, dump, hex.EncodeToString([]byte(secret)))
}

// atOnce sends one request more often than the pool has connections, in parallel.
func (f fixture) atOnce(line, body string) []reply {
	replies := make([]reply, f.Store.Pool.Config().MaxConns+4)
	var wg sync.WaitGroup
	for i := range replies {
		wg.Go(func() { replies[i] = f.call(line, body) })
	}
	wg.Wait()
	return replies
}

func TestConcurrentRepeatsWriteOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t).withAccount()
	ids, secrets := map[string]bool{}, 0
	for _, r := range f.with("Idempotency-Key", "key").atOnce(createKey, `{"name":"prod"}`) {
		require.Equal(t, 201, r.status, r.body)
		ids[r.text("id")] = true
		if r.member("secret") != "null" {
			secrets++
		}
	}
	require.Len(t, ids, 1)
	require.Equal(t, 1, secrets)
	require.Equal(t, 1, f.count("keys"))

	for _, r := range f.with("Idempotency-Key", "usage").atOnce("POST /accounts/acme/usage", `{"id":"job","units":5,"reason":"r"}`) {
		require.Equal(t, 201, r.status, r.body)
	}
	f.must(200, "GET /accounts/acme/usage", "").has(`{"units":5}`)
}

func TestIdempotencyKeyBelongsToOneRequestOfOneToken(t *testing.T) {
	t.Parallel()
	f := newFixture(t).withAccount().with("Idempotency-Key", "caf\xe9")
	f.must(201, "PUT /accounts/other", `{"name":"Other","plan":"pro"}`)
	f.must(422, createKey, `{"name":""}`)
	id := f.must(201, createKey, `{"name":"prod","cap":100}`).text("id")

	require.Equal(t, id, f.must(201, createKey, `{ "cap": 1e2, "name": "prod" }`).text("id"))
	require.Equal(t, []string{"Idempotency-Key"}, f.must(409, createKey, `{"name":"prod"}`).problem())
	f.must(409, "POST /accounts/other/keys", `{"name":"prod","cap":100}`)
	require.NotEqual(t, id, f.as(access.Admin).must(201, createKey, `{"name":"prod","cap":100}`).text("id"))

	long := f.with("Idempotency-Key", strings.Repeat("k", 256))
	require.Equal(t, []string{"Idempotency-Key"}, long.must(422, createKey, `{"name":"prod"}`).problem())
}

func TestIdempotencyKeyLastsADay(t *testing.T) {
	t.Parallel()
	f := newFixture(t).withAccount()
	f.with("Idempotency-Key", "unused later").must(201, createKey, `{"name":"other"}`)
	f = f.with("Idempotency-Key", "daily")
	id := f.must(201, createKey, `{"name":"prod"}`).text("id")

	f.clock.Advance(24*time.Hour - time.Second)
	require.NoError(t, api.Cleanup(t.Context(), f.Store))
	require.Equal(t, id, f.must(201, createKey, `{"name":"prod"}`).text("id"))

	f.clock.Advance(time.Second)
	next := f.must(201, createKey, `{"name":"next"}`).text("id")
	require.NotEqual(t, id, next)
	require.NoError(t, api.Cleanup(t.Context(), f.Store))
	require.Equal(t, 1, f.count("idempotent_requests"))
	require.Equal(t, next, f.must(201, createKey, `{"name":"next"}`).text("id"))
}

func TestAdoptedSecretLeavesNoPlainDigestOfItsRequest(t *testing.T) {
	t.Parallel()
	f := newFixture(t).withAccount().with("Idempotency-Key", "adopt")
	const secret = "a-weak-secret-of-a-partner"
	body := `{"name":"old","secret":"` + secret + `"}`
	f.must(201, createKey, body)
	f.as(access.Admin).must(409, createKey, body)
	f.as(access.Admin).must(201, createKey, `{"name":"same"}`)
	f.as(access.Admin).must(201, createKey, `{"name":"same"}`)

	dump := f.dump()
	requireNotStored(t, dump, secret)
	require.NotContains(t, dump, fmt.Sprintf("%x", sha256.Sum256([]byte(body))))
	require.Equal(t, 3, f.count("(SELECT DISTINCT request FROM idempotent_requests) r"), "a digest must depend on the token")
}

func TestWriteWhoseCommitFailsIsAnErrorAndShowsNoSecret(t *testing.T) {
	t.Parallel()
	f := newFixture(t).withAccount().with("Idempotency-Key", "retry")
	_, err := f.Store.Pool.Exec(t.Context(), `
		CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'internal cause'; END $$;
		CREATE CONSTRAINT TRIGGER fail AFTER INSERT ON keys INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION fail()`)
	require.NoError(t, err)
	before := f.dump()
	failed := f.must(500, createKey, `{"name":"prod"}`)
	require.Empty(t, failed.problem())
	require.NotRegexp(t, "hr_|internal cause", failed.body)
	require.Equal(t, before, f.dump())

	_, err = f.Store.Pool.Exec(t.Context(), "DROP TRIGGER fail ON keys")
	require.NoError(t, err)
	require.Regexp(t, "^hr_", f.must(201, createKey, `{"name":"prod"}`).text("secret"))
}
