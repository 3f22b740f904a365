package api_test

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestErasingLeavesNoNameOrEmailInTheDatabase(t *testing.T) {
	t.Parallel()
	f := newFixture(t).withAccount()
	id := f.with("Idempotency-Key", "a").must(201, "POST /users", `{"email":"forgettable@example.com","name":"A forgettable one","role":"manager"}`).text("id")
	f.with("Idempotency-Key", "b").must(201, "POST /tokens", `{"name":"The forgettable laptop","role":"manager","owner_id":"`+id+`"}`)
	f.must(200, "PUT /accounts/acme", `{"manager_id":"`+id+`"}`)
	f.must(200, "PATCH /users/"+id, `{"name":"Still forgettable"}`)
	traces := func() int {
		dump := f.dump()
		return strings.Count(dump, "forgettable") + strings.Count(dump, hex.EncodeToString([]byte("forgettable")))
	}
	require.GreaterOrEqual(t, traces(), 7)
	f.must(200, "DELETE /users/"+id, "").has(`{"state":"erased","email":""}`)
	require.Zero(t, traces())
	f.must(200, "GET /accounts/acme", "").has(`{"manager_id":null}`)
	f.must(404, "PATCH /users/"+id, `{"active":true}`)
}
