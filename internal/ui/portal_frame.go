package ui

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/views"
)

const (
	portalAccountKey = "portal account"
	viewingAsKey     = "viewing as"
	switcherSize     = 12
)

// inPortal guards the pages under /portal/:slug, for members who hold p. Behind
// it the actor is always a partner: staff, who may only read, become an owner
// of this one account, so that no page can show them more than a partner sees.
func (h *handler) inPortal(p access.Permission) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return signedIn(func(c echo.Context) error {
			account, err := h.account(c)
			if err != nil {
				return err
			}
			if who := identity(c); who.Actor.Role != access.Partner {
				if c.Request().Method == http.MethodPost {
					return fault.New(fault.Forbidden, "Viewing as a partner is read-only, so nothing was changed.")
				}
				if who.Actor, err = h.Portal.ViewAs(c.Request().Context(), who.Actor, &account); err != nil {
					return err
				}
				c.Set(identityKey, who)
				c.Set(viewingAsKey, &account)
			}
			if err := actor(c).RequireOn(p, account.ID); err != nil {
				return err
			}
			c.Set(portalAccountKey, account)
			return next(c)
		})
	}
}

// viewingAs reports whether the owner behind inPortal is really a member of staff.
func viewingAs(c echo.Context) bool { return c.Get(viewingAsKey) != nil }

// portalAccount is the account of a page behind inPortal, with the frame that its pages share.
type portalAccount struct {
	accounts.Account
	frame views.Portal
}

func (h *handler) portalAccount(c echo.Context) (p portalAccount, err error) {
	if p.Account, err = ownAccount(c); err != nil {
		return p, err
	}
	partner := actor(c)
	p.frame = views.Portal{Account: &p.Account, Zone: h.zone(p.Account), Owner: partner.RequireOn(access.Represent, p.ID) == nil}
	if len(partner.Accounts) > 1 {
		p.frame.Accounts, _, err = h.Accounts.List(c.Request().Context(), partner, accounts.Filter{Limit: switcherSize})
	}
	return p, err
}

// viewer says whom a page is for. All but the staff console carries the brand.
func (h *handler) viewer(c echo.Context) views.Viewer {
	who := identity(c)
	v := views.Viewer{Name: who.User.Name, Actor: who.Actor, Now: h.Store.Now(), Path: c.Request().URL.Path, Notice: takeNotice(c), Demo: h.Demo}
	v.ViewingAs, _ = c.Get(viewingAsKey).(*accounts.Account)
	if !who.Actor.Can(access.Read) {
		// The page that reports a failure of Postgres must do without it.
		v.Brand, _ = h.Portal.Brand(c.Request().Context())
	}
	return v
}

// ownAccount is the account of a page behind inPortal, for one without the frame.
func ownAccount(c echo.Context) (accounts.Account, error) {
	account, guarded := c.Get(portalAccountKey).(accounts.Account)
	if !guarded {
		return account, errNotFound
	}
	return account, nil
}
