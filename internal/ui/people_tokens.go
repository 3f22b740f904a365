package ui

import (
	"context"
	"errors"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/views"
)

func (h *handler) token(c echo.Context) (auth.Token, error) {
	return h.Auth.Token(c.Request().Context(), actor(c), pathID(c))
}

func (h *handler) tokenList(c echo.Context) error {
	ctx := c.Request().Context()
	tokens, err := h.Auth.Tokens(ctx, actor(c), parseID(c.QueryParam("after")), pageSize+1)
	if err != nil {
		return err
	}
	tokens, paging := idPage(c, "after", tokens, pageSize, func(t auth.Token) int64 { return t.ID })
	var owners []int64
	for _, token := range tokens {
		owners = append(owners, orZero(token.OwnerID))
	}
	names, err := h.Auth.Names(ctx, actor(c), owners)
	if err != nil {
		return err
	}
	return h.show(c, views.Tokens(tokens, names, paging))
}

func (h *handler) tokenForm(c echo.Context) error {
	owners, err := h.staffWith(c, access.Read, false)
	if err != nil {
		return err
	}
	f := blankOnce()
	f.Values.Set("owner_id", strconv.FormatInt(actor(c).UserID, 10))
	return h.show(c, views.TokenNew(f, owners))
}

// tokenCreate answers with the secret itself, which so is in no address or cookie.
func (h *handler) tokenCreate(c echo.Context) error {
	f := posted(c)
	in := auth.NewToken{Name: f.text("name"), Role: access.Role(f.text("role")), OwnerID: f.optionalWhole("owner_id")}
	var secret string
	failure := h.submitOnce(c, f, func(ctx context.Context, actor access.Actor) (err error) {
		_, secret, err = h.Auth.CreateToken(ctx, actor, in)
		return err
	})
	if failure == nil {
		return h.show(c, views.TokenSecret(in.Name, secret))
	}
	if errors.Is(failure, errRepeated) {
		return done(c, "/tokens", "The form was sent twice, and made one token. If you missed its secret, revoke it and make another.")
	}
	owners, err := h.staffWith(c, access.Read, false)
	if err != nil {
		return err
	}
	return h.again(c, f, failure, views.TokenNew(f.Form, owners))
}

func (h *handler) tokenRevokeForm(c echo.Context, token auth.Token) error {
	return h.show(c, views.TokenRevoke(blank(), token))
}

func (h *handler) tokenRevoke(c echo.Context, token auth.Token) error {
	if _, err := h.Auth.RevokeToken(c.Request().Context(), actor(c), token.ID); err != nil {
		return err
	}
	return done(c, "/tokens", "Revoked the token “"+token.Name+"”.")
}
