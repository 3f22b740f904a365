package api_test

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
)

var (
	admins   = []access.Role{access.Admin}
	managers = []access.Role{access.Admin, access.Manager}
	staff    = []access.Role{access.Admin, access.Manager, access.Billing, access.Viewer}
)

type expectation struct {
	roles  []access.Role
	status int
	body   string
}

// subject is a request that creates the record whose id goes after noun in a path.
type subject struct{ noun, line, body string }

// area is what the walks over all operations expect of one part of the API.
type area struct {
	// expectations has a request that succeeds for every operation, by method and path.
	expectations map[string]expectation
	subjects     []subject
	// fill, if set, creates further records, and returns pairs of a path and what replaces it.
	fill func(fixture) []string
	// audited holds, by line, the audit entries of a successful write that does not make exactly one.
	audited map[string]int
}

var areas = []area{statusArea, endpointArea, planArea, accountArea, grantArea, peopleArea, billingArea, alertArea, portalArea, statementArea, exportArea}

var expectations = func() map[string]expectation {
	all := map[string]expectation{}
	for _, a := range areas {
		maps.Copy(all, a.expectations)
	}
	return all
}()

func audited(line string) int {
	for _, a := range areas {
		if entries, ok := a.audited[line]; ok {
			return entries
		}
	}
	return 1
}

// operations returns every registered operation, and fails on one without an
// expectation. They are ordered so that none comes after what removes its subject.
func operations(t *testing.T) []string {
	t.Helper()
	document, _ := described()
	var lines []string
	for path, item := range document.Paths.Map() {
		for method := range item.Operations() {
			lines = append(lines, method+" "+path)
		}
	}
	require.ElementsMatch(t, slices.Collect(maps.Keys(expectations)), lines)
	slices.Sort(lines)
	removes := regexp.MustCompile(`/(archive|revoke)$`)
	rank := func(line string) int { return len(removes.FindString(line)) }
	last := slices.Index(lines, "PUT /endpoints")
	lines = slices.Delete(lines, last, last+1)
	slices.SortStableFunc(lines, func(a, b string) int { return rank(a) - rank(b) })
	return append(lines, "PUT /endpoints")
}

// subjects creates a record for each kind of path, and returns what puts them into paths.
func (f fixture) subjects() *strings.Replacer {
	f.t.Helper()
	f.withAccount()
	f.must(201, "PUT /plans/unused", `{"name":"Unused"}`)
	f.must(201, "PUT /accounts/closed", `{"name":"Closed","plan":"pro","ends_at":"2027-03-10T12:00:00Z"}`)
	pairs := []string{"/plans/{slug}", "/plans/unused", "/accounts/{slug}/archive", "/accounts/closed/archive", "{slug}", "acme"}
	for _, a := range areas {
		for _, c := range a.subjects {
			pairs = append(pairs, c.noun+"{id}", c.noun+f.must(201, c.line, c.body).text("id"))
		}
		if a.fill != nil {
			pairs = append(a.fill(f), pairs...)
		}
	}
	return strings.NewReplacer(pairs...)
}

func TestEveryOperationAsEveryRole(t *testing.T) {
	t.Parallel()
	// A partner can have no token.
	for _, role := range slices.DeleteFunc(access.Roles(), func(r access.Role) bool { return r == access.Partner }) {
		t.Run(string(role), func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			subjects := f.subjects()
			f = f.as(role)
			for _, line := range operations(t) {
				want, entries := expectations[line], f.count("audit_log")
				if role == access.Manager && line == grantLine {
					want.status = http.StatusAccepted // The token has no owner.
				}
				if slices.Contains(want.roles, role) {
					f.must(want.status, subjects.Replace(line), want.body)
					if !strings.HasPrefix(line, http.MethodGet) {
						entries += audited(line)
					}
				} else {
					f.must(403, subjects.Replace(line), want.body).problem()
				}
				require.Equal(t, entries, f.count("audit_log"), "audit entries after %s", line)
			}
		})
	}
}

func TestEveryOperationWantsATokenBeforeAnythingElse(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	nonsense := strings.NewReplacer("{slug}", "-", "{id}", "-")
	basic := strings.Replace(f.headers.Get("Authorization"), "Bearer", "Basic", 1)
	for _, line := range operations(t) {
		for _, authorization := range []string{"", "Bearer hrt_unknown\xff", basic} {
			r := f.with("Authorization", authorization).must(401, nonsense.Replace(line)+"?unknown=1", "{")
			require.Empty(t, r.problem())
			require.Equal(t, `Bearer realm="headroom"`, r.header.Get("WWW-Authenticate"))
		}
	}
}

func TestEveryOperationRefusesWhatItDoesNotKnow(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	subjects := f.subjects()
	before := f.dump()
	for _, line := range operations(t) {
		body := expectations[line].body
		require.Equal(t, []string{"unknown"}, f.must(422, subjects.Replace(line)+"?unknown=1", body).problem(), line)
		if !strings.HasPrefix(line, http.MethodGet) && (body == "" || body[0] == '{') {
			extra := `{"unknown":1}`
			if body != "" {
				extra = `{"unknown":1,` + body[1:]
			}
			require.Equal(t, []string{"unknown"}, f.must(422, subjects.Replace(line), extra).problem(), line)
		}
		if !strings.Contains(line, "{") {
			continue
		}
		for _, name := range []string{"-1", "999999", "99999999999999999999", "%00", "%ff", "a%20b"} {
			missing := strings.NewReplacer("{slug}", name, "{id}", name).Replace(line)
			if !strings.HasPrefix(line, http.MethodPut) {
				f.must(404, missing, body).problem()
			} else if !strings.HasPrefix(name, "9") {
				require.Contains(t, f.must(422, missing, body).problem(), "slug")
			}
		}
	}
	require.Equal(t, before, f.dump())
}

func TestEveryPostCanBeReplayed(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	subjects := f.subjects()
	for _, line := range operations(t) {
		if !strings.HasPrefix(line, http.MethodPost) {
			continue
		}
		want, once := expectations[line], f.with("Idempotency-Key", line)
		first := once.must(want.status, subjects.Replace(line), want.body)
		before := f.dump()
		again := once.must(want.status, subjects.Replace(line), want.body)
		require.Equal(t, before, f.dump(), line)
		require.Empty(t, first.header.Get("Idempotent-Replayed"))
		require.Equal(t, "true", again.header.Get("Idempotent-Replayed"))

		secret := regexp.MustCompile(`"(secret|password_link|join_link)":"(?:/(?:password|join)\?token=)?([^"]+)"`)
		require.JSONEq(t, secret.ReplaceAllString(first.body, `"$1":null`), again.body, line)
		if found := secret.FindStringSubmatch(first.body); found != nil {
			requireNotStored(t, before, found[2])
		}
	}
}

func TestOpenAPIDocumentIsValidAndPublic(t *testing.T) {
	t.Parallel()
	document, _ := described()
	require.NoError(t, document.Validate(t.Context()))
	for _, line := range operations(t) {
		method, path, _ := strings.Cut(line, " ")
		op := document.Paths.Value(path).GetOperation(method)
		require.NotNil(t, op.Responses.Status(expectations[line].status), line)
		require.Equal(t, method == http.MethodPost, op.Parameters.GetByInAndName("header", "Idempotency-Key") != nil, line)
	}
	require.NotContains(t, document.Components.Schemas["Plan"].Value.Properties, "$schema")
}
