package ui

import (
	"context"
	"errors"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/views"
)

func (h *handler) teamPage(c echo.Context, p portalAccount) (page views.PortalTeamPage, err error) {
	page.MailOn = h.Mail.On()
	if page.Members, page.Paging, err = h.memberList(c, p.ID); err != nil || !p.frame.Owner {
		return page, err
	}
	page.Invitations, err = h.Auth.Invitations(c.Request().Context(), actor(c), p.ID)
	return page, err
}

func (h *handler) teamShow(c echo.Context, p portalAccount) error {
	page, err := h.teamPage(c, p)
	if err != nil {
		return err
	}
	return h.show(c, views.PortalTeam(p.frame, blankOnce(), page))
}

func (h *handler) teamInvite(c echo.Context, p portalAccount) error {
	f := posted(c)
	var link *auth.Link
	failure := h.submitOnce(c, f, func(ctx context.Context, actor access.Actor) (err error) {
		_, link, err = h.Letters.Invite(ctx, actor, &p.Account, auth.NewInvitation{Email: f.text("email"), Role: access.Membership(f.text("role"))})
		return err
	})
	switch {
	case errors.Is(failure, errRepeated):
		return done(c, p.frame.Path("/team"), "The form was sent twice, and made one invitation. For a new link, invite them again.")
	case failure != nil:
		page, err := h.teamPage(c, p)
		if err != nil {
			return err
		}
		return h.again(c, f, failure, views.PortalTeam(p.frame, f.Form, page))
	case link == nil:
		return done(c, p.frame.Path("/team"), "An invitation is on its way to "+f.text("email")+".")
	default:
		return h.show(c, views.InvitationLink(p.frame, f.text("email"), h.addressOf(c, *link), *link))
	}
}

func (h *handler) invitationCancel(c echo.Context, p portalAccount) error {
	if err := h.Auth.CancelInvitation(c.Request().Context(), actor(c), p.ID, pathID(c)); err != nil {
		return err
	}
	return done(c, p.frame.Path("/team"), "Cancelled the invitation. Its link no longer works.")
}

// teammate is a member of the portal's account.
type teammate struct {
	auth.Member
	of portalAccount
}

func (h *handler) teammate(c echo.Context) (m teammate, err error) {
	if m.of, err = h.portalAccount(c); err != nil {
		return m, err
	}
	first, err := h.Auth.Members(c.Request().Context(), actor(c), m.of.ID, pathID(c)-1, 1)
	if err != nil {
		return m, err
	}
	if len(first) == 0 || first[0].ID != pathID(c) {
		return m, errNotFound
	}
	m.Member = first[0]
	return m, nil
}

func (m teammate) form() form { return form{views.NewForm(url.Values{"role": {string(m.Membership)}})} }

func (h *handler) teammateShow(c echo.Context, m teammate) error {
	return h.show(c, views.PortalMember(m.of.frame, m.form().Form, m.Member))
}

func (h *handler) teammateEdit(c echo.Context, m teammate) error {
	f := posted(c)
	if err := h.Auth.SetTeamRole(c.Request().Context(), actor(c), m.of.ID, m.ID, access.Membership(f.text("role"))); err != nil {
		return h.again(c, f, err, views.PortalMember(m.of.frame, f.Form, m.Member))
	}
	return done(c, m.of.frame.Path("/team"), m.Name+" now has the role of "+f.text("role")+".")
}

func (h *handler) teammateRemove(c echo.Context, m teammate) error {
	if err := h.Auth.RemoveFromTeam(c.Request().Context(), actor(c), m.of.ID, m.ID); err != nil {
		f := m.form()
		return h.again(c, f, err, views.PortalMember(m.of.frame, f.Form, m.Member))
	}
	if m.ID == actor(c).UserID {
		return done(c, "/portal", "You have left "+m.of.Name+".")
	}
	return done(c, m.of.frame.Path("/team"), "Removed "+m.Name+" from the team.")
}
