package api_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAManagersTokenSpendsItsOwnersBudget(t *testing.T) {
	t.Parallel()
	f := newFixture(t).withAccount()
	owner := f.must(201, "POST /users", `{"email":"m@example.com","name":"M","role":"manager"}`).text("id")
	manager := f.with("Authorization", "Bearer "+f.must(201, "POST /tokens", `{"name":"crm","role":"manager","owner_id":"`+owner+`"}`).text("secret"))
	f.must(200, "PATCH /budgets/"+owner, `{"units":150000}`)

	const grant, launch = "POST /accounts/acme/grants", `{"reason":"launch","tier":"launch-day"}`
	manager.must(201, grant, launch).has(`{"state":"live","tier":"launch-day","tier_name":"Launch day","ends_at":"2027-03-11T12:00:00Z"}`)
	manager.must(200, "GET /budgets/"+owner, "").has(`{"spent":100000,"left":50000,"default":false}`)
	asked := manager.must(202, grant, launch).has(`{"state":"waiting","cause":"over_budget","extra_units":100000}`).text("id")
	f.must(404, "POST /grants/"+asked+"/revoke", "")
	assert.Len(t, f.must(200, "GET /grant-requests?waiting=true&account=acme", "").items(), 1)

	made := f.must(200, "POST /grant-requests/"+asked+"/approve", `{"note":"fine"}`).text("grant_id")
	f.must(200, "GET /grants/"+made, "").has(`{"state":"live","author_id":"` + owner + `"}`)
	manager.must(409, "POST /grant-requests/"+asked+"/withdraw", "")
	f.must(200, "PATCH /budgets/"+owner, `{"units":null}`).has(`{"units":1000000,"spent":200000,"default":true}`)

	read := f.must(200, "GET /tiers/top-up", "").body
	f.must(200, "PUT /tiers/top-up", read).has(`{"revision":2}`)
	f.must(409, "PUT /tiers/top-up", read)
}
