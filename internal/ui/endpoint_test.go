package ui

import (
	"bytes"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/imports"
)

func (v *visitor) upload(name, content string) reply {
	return v.uploadTo("/endpoints/import", name, content)
}

// confirm sends the form of a preview.
func (r reply) confirm(path string) reply {
	r.by.t.Helper()
	return r.by.submit(path+"/confirm", r.form(path+"/confirm"))
}

func (v *visitor) uploadTo(path, name, content string) reply {
	var body bytes.Buffer
	parts := multipart.NewWriter(&body)
	must(must(parts.CreateFormFile("document", name)).Write([]byte(content)))
	require.NoError(v.t, parts.Close())
	return v.send(http.MethodPost, path, parts.FormDataContentType(), &body)
}

func TestImportSearchPageAndEditEndpoints(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	admin := s.as(access.Admin)
	var document strings.Builder
	document.WriteString("openapi: 3.1.0\nservers: [{url: /v1}]\npaths:\n")
	for i := range 120 {
		fmt.Fprintf(&document, "  /things%03d: {get: {}, post: {}}\n", i)
	}
	preview := admin.upload("api.yaml", document.String())
	assert.Contains(t, preview.text(), "GET /v1/things000 New 1 unit")
	assert.Empty(t, must(s.Endpoints.List(t.Context(), system)).Endpoints)
	assert.Contains(t, preview.confirm("/endpoints/import").follow().text(), "Read 240 operations under /v1: 240 added, 0 already listed.")

	const here = "/endpoints?page=3&q=Things+post"
	page := admin.get(here)
	assert.Contains(t, page.text(), "Actions POST /v1/things100")
	assert.Contains(t, page.text(), "120 of 240 endpoints Previous")
	assert.Contains(t, admin.get("/endpoints?page=99").text(), "/v1/things119")

	edit, _ := attribute(find(page.document(), "aria-label", "Save POST /v1/things100").Parent, "action")
	values := page.form(edit)
	values.Set("cost", "2.000")
	wrong := admin.submit(edit, values)
	assert.Contains(t, wrong.problem("cost"), "ambiguous")
	saved := admin.submit(edit, wrong.form(edit, "cost", "2,000"))
	assert.Equal(t, here, saved.location())
	text := saved.follow().text()
	assert.Contains(t, text, "POST /v1/things100 costs 2,000 units.")
	assert.Contains(t, text, "it will always refuse POST /v1/things100")

	assert.Contains(t, admin.upload("api.yaml", document.String()).text(), "Nothing to import")
	assert.Contains(t, admin.fill(edit+"/remove?next="+url.QueryEscape(here)).follow().text(), "119 of 239 endpoints")
}

func TestAddAnEndpointAndSetTheDefaultCost(t *testing.T) {
	t.Parallel()
	admin := newSite(t).as(access.Admin)
	assert.Equal(t, "Cost in units is required.", admin.fill("/endpoints/default", "default_cost", "").problem("default_cost"))
	assert.Contains(t, admin.fill("/endpoints/default", "default_cost", "3").follow().text(), "Any other call costs 3 units.")
	assert.Contains(t, admin.fill("/endpoints/new", "path", "/orders/{id}").follow().text(), "GET /orders/{id} costs 3 units.")
	assert.Contains(t, admin.fill("/endpoints/new", "path", "/Orders/{x}/").problem("path"), "is the same rule as GET /orders/{id}")
	assert.Contains(t, admin.fill("/endpoints/new", "method", "*", "path", "/health", "public", "on").follow().text(), "* /health is public")
}

func TestABadUploadNamesItsCause(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	admin := s.as(access.Admin)
	assert.Equal(t, "OpenAPI file is required.", admin.upload("", "").problem("document"))
	assert.Contains(t, admin.upload("old.json", `{"swagger":"2.0"}`).problem("document"), "Swagger")
	large := admin.upload("large.json", strings.Repeat(" ", imports.MaxBytes+2*maxFormBytes))
	assert.Equal(t, http.StatusRequestEntityTooLarge, large.Code)
	assert.Contains(t, large.problem("document"), "at most 32 MB")
	assert.Empty(t, must(s.Endpoints.List(t.Context(), system)).Endpoints)
}
