package ui

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/insight/checklist"
	"github.com/headroom/headroom/views"
)

const (
	sessionCookie = "headroom_session"
	identityKey   = "identity"
)

// identify finds out who is asking. An ended session is the same as none.
func (h *handler) identify(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if secret := cookie(c, sessionCookie); secret != "" {
			who, err := h.Auth.Identify(c.Request().Context(), secret)
			if err != nil && !fault.Is(err, fault.Unauthenticated) {
				return err
			}
			c.Set(identityKey, who)
		}
		return next(c)
	}
}

func identity(c echo.Context) auth.Identity {
	who, _ := c.Get(identityKey).(auth.Identity)
	return who
}

func actor(c echo.Context) access.Actor { return identity(c).Actor }

// enter replaces the browser's session, and leads to next or the start page.
func (h *handler) enter(c echo.Context, session auth.Session, next string) error {
	if err := h.Auth.SignOut(c.Request().Context(), cookie(c, sessionCookie)); err != nil {
		return err
	}
	keepSession(c, session)
	start, err := h.startPage(c, session.User.Role)
	if err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, local(next, start))
}

func keepSession(c echo.Context, session auth.Session) {
	setCookie(c, sessionCookie, session.Secret, int(auth.SessionLifetime.Seconds()))
}

// startPage keeps an admin on the checklist until a call has been metered.
func (h *handler) startPage(c echo.Context, role access.Role) (string, error) {
	switch role {
	case access.Admin:
		progress, err := checklist.Read(c.Request().Context(), h.Store.Pool, access.Actor{Role: role})
		if !progress.Metered {
			return views.ChecklistPath, err
		}
		return "/today", nil
	case access.Manager:
		return "/today", nil
	case access.Billing:
		return "/billing", nil
	case access.Partner:
		return "/portal", nil
	default:
		return "/accounts", nil
	}
}

func (h *handler) start(c echo.Context) error {
	to, err := h.startPage(c, actor(c).Role)
	if err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, to)
}
