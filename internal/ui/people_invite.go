package ui

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/views"
)

func (h *handler) inviteForm(c echo.Context) error {
	f := views.NewForm(url.Values{"role": {string(access.Manager)}, "account": {c.QueryParam("account")}})
	if c.QueryParam("account") != "" || !actor(c).Can(access.Administer) {
		f.Values.Set("role", string(access.Partner))
	}
	return h.show(c, views.Invite(f, h.Mail.On()))
}

func membershipOf(f form) auth.Membership {
	return auth.Membership{Account: strings.ToLower(f.text("account")), Role: access.Membership(f.text("membership"))}
}

// invite adds a partner who exists already to the account, and anyone else anew.
func (h *handler) invite(c echo.Context) error {
	ctx, f := c.Request().Context(), posted(c)
	in := auth.NewUser{Email: f.text("email"), Name: f.text("name"), Role: cmp.Or(access.Role(f.text("role")), access.Partner)}
	if in.Role == access.Partner {
		in.Accounts = []auth.Membership{membershipOf(f)}
		known, err := h.Auth.UserByEmail(ctx, actor(c), in.Email)
		if fault.Is(err, fault.Internal) {
			return err
		}
		if known.Role == access.Partner {
			if err := h.Auth.SetMembership(ctx, actor(c), known.ID, in.Accounts[0]); err != nil {
				return h.again(c, f, err, views.Invite(f.Form, h.Mail.On()))
			}
			return done(c, views.PersonPath(known.ID), "This person was a partner user already, and now belongs to "+in.Accounts[0].Account+" too.")
		}
	}
	user, link, err := h.Letters.CreateUser(ctx, actor(c), in)
	if err != nil {
		// The form has one account where the API has a list.
		fields := fault.From(err).Fields
		for i := range fields {
			fields[i].Name = strings.NewReplacer("accounts[0].account", "account", "accounts[0].role", "membership").Replace(fields[i].Name)
		}
		return h.again(c, f, err, views.Invite(f.Form, h.Mail.On()))
	}
	return h.showLink(c, user, link)
}

func (h *handler) personLink(c echo.Context, user auth.User) error {
	f := posted(c)
	var link auth.Link
	err := h.submitSecret(c, f, func(ctx context.Context, actor access.Actor) (err error) {
		link, err = h.Letters.PasswordLink(ctx, actor, user)
		return err
	})
	switch {
	case errors.Is(err, errRepeated):
		return done(c, views.PersonPath(user.ID), "A link is shown only once. If you missed it, make a new one.")
	case err != nil:
		return h.personAgain(c, user, f, err)
	default:
		return h.showLink(c, user, link)
	}
}

// showLink answers with the link itself, unless it was mailed. So it is in no address or cookie.
func (h *handler) showLink(c echo.Context, user auth.User, link auth.Link) error {
	if h.Mail.On() {
		return done(c, views.PersonPath(user.ID), "A link is on its way to "+user.Email+".")
	}
	return h.show(c, views.PersonLink(user, h.addressOf(c, link), link.ExpiresAt, h.SSO != nil))
}

// addressOf is only for a link that is shown to whoever made it. One that is
// mailed never takes its host from a request.
func (h *handler) addressOf(c echo.Context, link auth.Link) string {
	return cmp.Or(h.PublicURL, c.Scheme()+"://"+c.Request().Host) + link.Path
}
