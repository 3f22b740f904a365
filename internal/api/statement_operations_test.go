package api_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
)

var statementArea = area{
	expectations: map[string]expectation{
		"GET /statements":            {staff, 200, ""},
		"GET /statements/{id}":       {staff, 200, ""},
		"GET /statements/{id}/usage": {staff, 200, ""},
		"GET /month-end":             {staff, 200, ""},
		"GET /month-end/periods":     {staff, 200, ""},
		"GET /adjustments":           {staff, 200, ""},

		"POST /accounts/{slug}/adjustments": {
			[]access.Role{access.Admin, access.Billing}, 201, `{"kind":"credit","amount":"5.00","reason":"outage"}`,
		},
	},
	fill: func(f fixture) []string {
		f.withStatement()
		return []string{"/statements/{id}", "/statements/1", "/accounts/{slug}/adjustments", "/accounts/billed/adjustments"}
	},
}

// withStatement adds the account "billed", whose January is statement 1.
func (f fixture) withStatement() {
	f.t.Helper()
	f.must(201, "PUT /plans/priced", `{"name":"Priced","price":{"currency":"USD","base":"499"}}`)
	f.must(201, "PUT /accounts/billed", `{"name":"Billed","plan":"priced","starts_at":"2027-01-15T00:00:00Z","billing_anchor":"2027-01-15T00:00:00Z"}`)
	require.NoError(f.t, f.Statements.Freeze(f.t.Context(), func(context.Context) error { return nil }))
}

func TestStatementsOfAnAccount(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.withStatement()
	assert.JSONEq(t, `{"next_cursor":null,"items":[{
		"id":"1","number":1,"kind":"period","account_id":"1","account":"billed","account_name":"Billed","plan":"priced","plan_name":"Priced",
		"period_start":"2027-01-15T00:00:00Z","period_end":"2027-02-15T00:00:00Z","time_zone":"UTC","month":"2027-01",
		"frozen_at":"2027-03-10T12:00:00Z","requests":0,"units":0,"included":0,"granted":0,"overage":0,"unbilled":0,
		"currency":"USD","base_amount":"499.00","grants_amount":"0.00","overage_amount":"0.00","adjustments_amount":"0.00",
		"total_amount":"499.00","previous_total":null,"big_change":false,
		"lines":[{"position":1,"kind":"base","description":"Priced: base price, 15 Jan to 14 Feb 2027",
			"from":"2027-01-15T00:00:00Z","to":"2027-02-15T00:00:00Z","quantity":"1","price":"499","amount":"499.00",
			"grant_id":null,"adjustment_id":null}]}]}`, f.must(200, "GET /statements?account=billed", "").body)
	f.must(404, "GET /statements?account=nobody", "")
	assert.Equal(t, []string{"line"}, f.must(422, "GET /statements/1/usage?line=2", "").problem())

	credit := f.must(201, "POST /accounts/billed/adjustments", `{"kind":"credit","amount":"5","reason":"outage","at":"2027-02-01T00:00:00Z"}`)
	assert.Equal(t, []string{"-5.00", "2027-01-15T00:00:00Z"}, []string{credit.text("amount"), credit.text("period_start")})
	assert.Contains(t, f.must(200, "GET /adjustments?account=billed&waiting=true", "").body, `"statement_id":null`)
}
