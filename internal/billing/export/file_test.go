package export_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/billing/export"
	"github.com/headroom/headroom/internal/billing/statements"
	"github.com/headroom/headroom/internal/sheet/table"
)

func TestFilesAndMarkingWithoutStripe(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t, nil), t.Context()
	f.freezeNextMonth()
	f.freezeNextMonth()
	write := func(actor access.Actor, filter export.Filter, format table.Format) *bytes.Buffer {
		var file bytes.Buffer
		require.NoError(t, f.Write(ctx, actor, filter, format, &file))
		return &file
	}
	march := export.Filter{Filter: statements.Filter{Month: "2027-03"}}

	lines := strings.Split(strings.TrimSpace(write(admin, march, table.CSV).String()), "\n")
	require.Len(t, lines, 5)
	assert.Equal(t, "statement,month,account,account_name,time_zone,line,kind,description,from,to,quantity,price,currency,amount", lines[0])
	assert.Regexp(t, `^S-000001,2027-03,acme,'=Acme,UTC,3,credit,.*Outage.*,1,,USD,-20.25$`, lines[3])
	assert.Regexp(t, `^S-000002,.*,2027-03-10T21:00:00\+09:00,2027-04-10T21:00:00\+09:00,.*,1500,JPY,1500$`, lines[4])
	assert.Contains(t, write(admin, export.Filter{Statement: 1, Rows: export.Summary}, table.CSV).String(), ",USD,499.00,0.00,0.00,-12.75,486.25\n")

	book := must(excelize.OpenReader(write(admin, export.Filter{}, table.XLSX)))
	assert.Equal(t, []string{"Summary", "Lines", "Totals"}, book.GetSheetList())
	assert.Len(t, must(book.GetRows("Lines")), 7)
	assert.Equal(t, "=Acme", must(book.GetCellValue("Summary", "E2")))
	assert.Equal(t, [][]string{{"JPY", "2", "3,000", "0", "0", "0", "3,000"}, {"USD", "2", "998.00", "0.00", "0.00", "-12.75", "985.25"}},
		must(book.GetRows("Totals"))[1:])

	partner := access.Actor{Role: access.Partner, Accounts: map[int64]access.Membership{2: access.Reader}}
	assert.NotContains(t, write(partner, export.Filter{Filter: statements.Filter{Account: "tokyo"}}, table.CSV).String(), "acme")
	for message, filter := range map[string]export.Filter{
		"may not": march, "no such statement": {Statement: 1}, "rows must be": {Rows: "all"},
		"statement can't be given": {Statement: 2, Filter: march.Filter},
	} {
		for _, format := range table.Formats() {
			var file bytes.Buffer
			assert.ErrorContains(t, f.Write(ctx, partner, filter, format, &file), message)
			assert.Zero(t, file.Len())
		}
	}

	assert.Equal(t, export.Unsent, f.status(1).State, "a customer id sends nothing while Stripe is off")
	assert.Equal(t, int64(1), f.act(export.Request{Action: export.Mark, Month: "2027-3", Through: 1}))
	assert.Equal(t, int64(1), f.act(export.Request{Action: export.Mark, Month: "2027-03"}))
	assert.Equal(t, int64(1), f.act(export.Request{Action: export.Unmark, StatementID: 1}))
	assert.Equal(t, export.Progress{Month: "2027-03", Statements: 2, Last: 2, Sent: 1, Marked: 1}, must(f.Progress(ctx, admin, "2027-03")))
	for message, in := range map[string]export.Request{
		"Stripe is off": {Action: export.Send, StatementID: 1}, "month is required": {Action: export.Mark},
		"action must be": {Month: "2027-03"}, "no such statement": {Action: export.Mark, StatementID: 99},
	} {
		_, err := f.Act(ctx, admin, in)
		assert.ErrorContains(t, err, message)
	}
	_, err := f.SetCustomer(ctx, admin, "acme", "sk_test_pasted")
	assert.ErrorContains(t, err, "customer_id must be cus_")
	assert.NotContains(t, err.Error(), "pasted")
}
