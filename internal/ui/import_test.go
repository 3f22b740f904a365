package ui

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/imports"
)

func TestAPreviewKeepsNoSecretAndIsConfirmedOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	admin := s.as(access.Admin)
	const file = "account,name,plan,key\nglobex,<b>Globex</b>,pro,a-made-up-existing-secret\n"
	stored := func() (content string) {
		require.NoError(t, s.Store.Pool.QueryRow(t.Context(), "SELECT coalesce(string_agg(encode(content, 'escape'), ''), '') FROM import_previews").Scan(&content))
		return content
	}

	late := admin.uploadTo("/move-in", "old.csv", file)
	s.clock.Advance(time.Hour)
	assert.Contains(t, late.confirm("/move-in").text(), "over an hour old")
	require.NoError(t, imports.Cleanup(t.Context(), s.Store))
	assert.Empty(t, stored())

	replaced, preview := admin.uploadTo("/move-in", "old.csv", file), admin.uploadTo("/move-in", "old.csv", file)
	checkPage(t, access.Admin, "/move-in", preview)
	assert.Contains(t, stored(), "globex")
	assert.NotContains(t, preview.Body.String()+stored(), "existing-secret")
	assert.Equal(t, http.StatusUnprocessableEntity, replaced.confirm("/move-in").Code)
	assert.Contains(t, preview.confirm("/move-in").follow().text(), "Moved in 1 account, 1 key and 0 units of usage.")
	assert.Contains(t, preview.confirm("/move-in").text(), "imported already")
	assert.Empty(t, stored())
}

func TestAConfirmationChecksTheFileAgain(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	admin := s.as(access.Admin)
	preview := admin.uploadTo("/move-in", "old.csv", "account,name,plan\nglobex,Globex,pro\n")
	s.addAccount("globex", "Another company")
	assert.Contains(t, preview.confirm("/move-in").text(), "Row 2, column B (name) Differs from the account as it is now")
	assert.Contains(t, admin.uploadTo("/move-in", "old.xlsx", "PK\x03\x04").problem("document"), "is a workbook")
}

func TestEditingTheEndpointsThatASearchFinds(t *testing.T) {
	t.Parallel()
	admin := newSite(t).as(access.Admin)
	const path = "/endpoints/import-csv"
	admin.uploadTo(path, "costs.csv", "method,path\nGET,/reports\nPOST,/reports\nGET,/orders\n").confirm(path).follow()
	assert.Contains(t, admin.get("/endpoints/bulk").follow().text(), "Tick the endpoints")
	bulk := "/endpoints/bulk?" + url.Values{"search": {"reports"}, "next": {"/endpoints?q=reports"}}.Encode()
	assert.Contains(t, admin.fill(bulk).problem("cost"), "is required")
	saved := admin.fill(bulk, "cost", "1,000")
	assert.Equal(t, "/endpoints?q=reports", saved.location())
	assert.Contains(t, saved.follow().text(), "Changed 2 endpoints.")
	assert.Contains(t, admin.get("/endpoints/export.csv").Body.String(), "GET,/orders,1,false\nGET,/reports,1000,false\n")
	assert.Contains(t, admin.get("/endpoints?url=reports").problem("url"), "must start with a slash")
}
