package ui

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/views"
)

// personView is a form about a person, who may lose their accounts by it.
type personView func(*views.Form, views.PersonPage) templ.Component

func (h *handler) withHeirs(c echo.Context, user auth.User) (views.PersonPage, error) {
	if user.State == auth.Erased {
		return views.PersonPage{}, errNotFound
	}
	page, err := h.personPage(c, user)
	if err != nil || page.Managed == 0 {
		return page, err
	}
	managers, err := h.staffWith(c, access.ManageAccounts, false)
	page.Heirs = slices.DeleteFunc(managers, func(u auth.User) bool { return u.ID == user.ID })
	return page, err
}

func (h *handler) personForm(view personView) func(echo.Context, auth.User) error {
	return func(c echo.Context, user auth.User) error {
		page, err := h.withHeirs(c, user)
		if err != nil {
			return err
		}
		return h.show(c, view(views.NewEditForm(url.Values{"name": {user.Name}, "email": {user.Email}, "role": {string(user.Role)}}), page))
	}
}

func handoverOf(f form) auth.Handover {
	return auth.Handover{ReassignTo: f.optionalWhole("reassign_to")}
}

// changePerson leads an admin who has changed themselves to a page that they may still see.
func (h *handler) changePerson(c echo.Context, user auth.User, f form, view personView, notice string, do write) error {
	if failure := f.submit(c, do); failure != nil {
		page, err := h.withHeirs(c, user)
		if err != nil {
			return err
		}
		return h.again(c, f, failure, view(f.Form, page))
	}
	if user.ID == actor(c).UserID {
		return done(c, views.ProfilePath, notice)
	}
	return done(c, views.PersonPath(user.ID), notice)
}

func (h *handler) editPerson(user auth.User, in auth.UserEdit) write {
	return func(ctx context.Context, actor access.Actor) error {
		_, err := h.Auth.EditUser(ctx, actor, user.ID, in)
		return err
	}
}

func (h *handler) personEdit(c echo.Context, user auth.User) error {
	f := posted(c)
	role, notice := ifChanged(f, "role", access.Role(f.text("role"))), "Saved. It holds from now on."
	if user.Role == access.Partner && role != nil && *role != access.Partner {
		notice = "Saved. Their password, single sign-on identity and sessions have ended, so send them a new invitation link."
	}
	return h.changePerson(c, user, f, views.PersonEdit, notice, h.editPerson(user, auth.UserEdit{
		Name: ifChanged(f, "name", f.text("name")), Email: ifChanged(f, "email", f.text("email")), Role: role,
		UnbindSSO: f.checked("unbind_sso"), Handover: handoverOf(f),
	}))
}

func (h *handler) personDeactivate(c echo.Context, user auth.User) error {
	f := posted(c)
	return h.changePerson(c, user, f, views.PersonDeactivate, "Deactivated. Their sessions, links and tokens have ended.",
		h.editPerson(user, auth.UserEdit{Active: new(false), Handover: handoverOf(f)}))
}

func (h *handler) personReactivate(c echo.Context, user auth.User) error {
	return h.changePerson(c, user, posted(c), views.Person, "Reactivated. Their old tokens and links stay ended.",
		h.editPerson(user, auth.UserEdit{Active: new(true)}))
}

func (h *handler) personErase(c echo.Context, user auth.User) error {
	f := posted(c)
	if !strings.EqualFold(f.text("confirm"), user.Email) {
		f.Reject("confirm", "must be "+user.Email)
	}
	handover := handoverOf(f)
	return h.changePerson(c, user, f, views.PersonErase, "Erased. Their name and email are gone.", func(ctx context.Context, actor access.Actor) error {
		_, err := h.Auth.EraseUser(ctx, actor, user.ID, handover)
		return err
	})
}
