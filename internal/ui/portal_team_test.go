package ui

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth"
)

var joinLink = regexp.MustCompile(`/join\?token=\w+`)

// With mail off, the inviter holds the link and may use it themselves.
func TestAnInvitationRevealsNobodyAndTakesNobodyOver(t *testing.T) {
	t.Parallel()
	s, ctx := newSite(t), t.Context()
	s.addAccount("rival", "Rival")
	owner, admin, rival := s.as(access.Partner, "acme"), s.as(access.Admin), s.as(access.Partner, "rival")
	invite := func(email string) (link, page string) {
		text := owner.fill("/portal/acme/team", "email", email).text()
		link = joinLink.FindString(text)
		return link, strings.NewReplacer(link, "", email, "").Replace(text)
	}

	var stories []string
	for _, email := range []string{"nobody@example.com", "admin@example.com", "partnerrival@example.com"} {
		link, shown := invite(email)
		assert.Contains(t, shown, "Mail is off")
		v := s.signedOut()
		form := v.get(link).text()
		joined := v.fill(link, "name", "Guest", "password", "the inviter's own choice")
		stories = append(stories, shown+strings.ReplaceAll(form, email, "")+joined.location())
		assert.Equal(t, "/portal/acme", v.get("/portal").location(), "it opens this one account")
		assert.Equal(t, http.StatusForbidden, v.get("/accounts").Code)
		assert.Equal(t, http.StatusGone, s.signedOut().get(link).Code)
	}
	assert.Equal(t, []string{stories[0], stories[0], stories[0]}, stories)
	assert.False(t, must(s.Auth.UserByEmail(ctx, system, "admin@example.com")).HasPassword)
	again := s.signedOut()
	again.fill("/sign-in", "email", "admin@example.com", "password", "the inviter's own choice").follow()
	assert.Equal(t, http.StatusForbidden, again.get("/accounts").Code)

	// What staff later give the email goes to its owner, and not to the guest.
	assert.Contains(t, admin.fill("/people/new?account=rival", "name", "Real", "email", "nobody@example.com").text(), "/password?token=")
	const guest = 4
	require.ErrorContains(t, s.Auth.SetMembership(ctx, system, guest, auth.Membership{Account: "rival", Role: access.Reader}), "not confirmed")

	// Somebody who is signed in keeps their accounts together.
	owner.submit("/portal/acme/team/6/remove", nil).follow()
	link, _ := invite("PartnerRival@example.com")
	assert.Equal(t, "/portal/acme", rival.fill(link).location())
	assert.Contains(t, rival.get("/portal/acme").text(), "Switch account Acme Rival")

	link, _ = invite("late@example.com")
	assert.Contains(t, owner.submit("/portal/acme/team/1/remove", nil).text(), "last owner")
	owner.submit("/portal/acme/team/3", url.Values{"role": {"owner"}}).follow()
	assert.Contains(t, owner.submit("/portal/acme/team/1/remove", nil).follow().text(), "You belong to no account")
	assert.Equal(t, http.StatusGone, s.signedOut().get(link).Code, "whoever left can't come back by a link that they kept")

	assert.Contains(t, s.signedOut().get("/forgot-password").text(), "Mail is off")
	timeline := admin.get("/accounts/acme/timeline").text()
	assert.Contains(t, timeline, "user Guest")
	assert.NotContains(t, timeline, "user id")
}
