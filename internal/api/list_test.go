package api_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPagesAddUpToTheWholeList(t *testing.T) {
	t.Parallel()
	f := newFixture(t).withAccount()
	require.JSONEq(t, `{"items":[],"next_cursor":null}`, f.must(200, "GET /accounts/acme/keys", "").body)
	for i := range 4 {
		f.must(201, fmt.Sprint("PUT /plans/p", i), `{"name":"P"}`)
		f.must(201, fmt.Sprint("PUT /accounts/a", i), `{"name":"A","plan":"pro"}`)
		f.must(201, "POST /accounts/acme/keys", `{"name":"k"}`)
		f.must(201, "POST /accounts/acme/grants", `{"reason":"r","extra_units":1}`)
		f.must(201, "POST /accounts/acme/plan-changes", fmt.Sprintf(`{"plan":"p%d","effective":"next_period"}`, i))
		f.must(201, "POST /users", fmt.Sprintf(`{"email":"%d@example.com","name":"U","role":"viewer"}`, i))
		f.must(201, "POST /tokens", `{"name":"t","role":"viewer"}`)
	}
	for path, count := range map[string]int{
		"/plans?": 6, "/accounts?": 5, "/accounts?search=ACM&": 1, "/accounts/acme/keys?": 4, "/accounts/acme/grants?": 4,
		"/accounts/acme/plan-changes?": 4, "/users?": 4, "/tokens?": 5, "/reports/periods?": 5,
		"/audit?": 32, "/audit?account=acme&": 13,
	} {
		whole := f.must(200, "GET "+path, "").has(`{"next_cursor":null}`).items()
		require.Len(t, whole, count, path)
		var paged []reply
		for cursor := ""; ; {
			page := f.must(200, "GET "+path+"limit=2&cursor="+cursor, "")
			require.Len(t, page.items(), min(2, count-len(paged)), path)
			paged = append(paged, page.items()...)
			if cursor = page.text("next_cursor"); cursor == "" {
				break
			}
			require.Less(t, len(paged), count, "%s has a cursor on its last page", path)
		}
		require.Equal(t, whole, paged, path)
	}
}

func TestAuditLogSaysWhoChangedWhat(t *testing.T) {
	t.Parallel()
	f := newFixture(t).withAccount()
	owner := f.must(201, "POST /users", `{"email":"m@example.com","name":"Manager","role":"manager"}`).text("id")
	token := f.must(201, "POST /tokens", `{"name":"crm","role":"manager","owner_id":"`+owner+`"}`)
	manager := f.with("Authorization", "bearer  "+token.text("secret"))
	manager.must(200, "PUT /accounts/acme", `{"suspended":true}`)
	manager.must(403, "PUT /accounts/acme", `{"observe":true}`)
	manager.must(403, "POST /users", `{"email":"a@example.com","name":"Admin","role":"admin"}`)

	entry := f.must(200, "GET /audit", "").items()[0].has(fmt.Sprintf(
		`{"action":"account.update","subject":"acme","account":"acme","at":"2027-03-10T12:00:00Z","user_id":%q,"token_id":%q}`,
		owner, token.text("id")))
	require.Contains(t, entry.member("before"), `"suspended":false`)
	require.Contains(t, entry.member("after"), `"suspended":true`)

	f.must(200, "POST /tokens/"+token.text("id")+"/revoke", "")
	manager.must(401, "GET /accounts", "")
}
