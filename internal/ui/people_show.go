package ui

import (
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/views"
)

// mostStaff bounds the people that a form offers to choose from.
const mostStaff = 1000

func (h *handler) person(c echo.Context) (auth.User, error) {
	return h.Auth.User(c.Request().Context(), actor(c), pathID(c))
}

// staffWith lists the staff who hold a permission.
func (h *handler) staffWith(c echo.Context, p access.Permission, deactivatedToo bool) ([]auth.User, error) {
	return h.Auth.Users(c.Request().Context(), actor(c), auth.UserFilter{Roles: access.RolesWith(p), Deactivated: deactivatedToo, Limit: mostStaff})
}

func (h *handler) peopleList(c echo.Context) error {
	list := views.PeopleList{Query: search(c), Role: c.QueryParam("role")}
	filter := auth.UserFilter{Search: list.Query, Deactivated: true, After: parseID(c.QueryParam("after")), Limit: pageSize + 1}
	if role := access.Role(list.Role); slices.Contains(access.Roles(), role) {
		filter.Roles = []access.Role{role}
	}
	users, err := h.Auth.Users(c.Request().Context(), actor(c), filter)
	if err != nil {
		return err
	}
	list.Users, list.Paging = idPage(c, "after", users, pageSize, func(u auth.User) int64 { return u.ID })
	return h.show(c, views.People(list))
}

func (h *handler) personPage(c echo.Context, user auth.User) (page views.PersonPage, err error) {
	page.User, page.Once = user, blankOnce()
	if user.Role == access.Partner {
		page.Memberships, err = h.Auth.Memberships(c.Request().Context(), actor(c), user.ID)
	} else {
		page.Managed, err = h.Auth.ManagedAccounts(c.Request().Context(), actor(c), user.ID)
	}
	return page, err
}

func (h *handler) personShow(c echo.Context, user auth.User) error {
	page, err := h.personPage(c, user)
	if err != nil {
		return err
	}
	return h.show(c, views.Person(blank(), page))
}

// personAgain shows a person's page with why one of its forms failed.
func (h *handler) personAgain(c echo.Context, user auth.User, f form, failure error) error {
	page, err := h.personPage(c, user)
	if err != nil {
		return err
	}
	return h.again(c, f, failure, views.Person(f.Form, page))
}

func (h *handler) membershipSet(c echo.Context, user auth.User) error {
	f := posted(c)
	in := membershipOf(f)
	if err := h.Auth.SetMembership(c.Request().Context(), actor(c), user.ID, in); err != nil {
		return h.personAgain(c, user, f, err)
	}
	return done(c, views.PersonPath(user.ID), "Now "+string(in.Role)+" of "+in.Account+".")
}

func (h *handler) membershipRemove(c echo.Context, user auth.User) error {
	slug := posted(c).text("account")
	if err := h.Auth.RemoveMembership(c.Request().Context(), actor(c), user.ID, slug); err != nil {
		return h.personAgain(c, user, form{blank()}, err)
	}
	return done(c, views.PersonPath(user.ID), "Removed from "+slug+".")
}
