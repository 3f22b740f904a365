package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/keys"
)

func (s *server) routeKeys() {
	route(s, operation{
		id: "keys.list", method: http.MethodGet, path: "/accounts/{slug}/keys", needs: access.Read,
		summary: "List an account's keys, newest first",
	}, inAccount(s, s.listKeys))
	route(s, operation{
		id: "keys.create", method: http.MethodPost, path: "/accounts/{slug}/keys", needs: access.ManageKeys,
		summary: "Issue a key, or adopt one by its secret or SHA-256", status: http.StatusCreated,
	}, inAccount(s, s.createKey))
	route(s, operation{
		id: "keys.get", method: http.MethodGet, path: "/keys/{id}", needs: access.Read,
		summary: "Read a key",
	}, s.getKey)
	route(s, operation{
		id: "keys.update", method: http.MethodPatch, path: "/keys/{id}", needs: access.ManageKeys,
		summary: "Change a key's name, expiry or cap; null clears the last two",
	}, s.updateKey)
	route(s, operation{
		id: "keys.rotate", method: http.MethodPost, path: "/keys/{id}/rotate", needs: access.ManageKeys,
		summary: "Give a key a new secret; the old one works for grace_seconds more",
	}, s.rotateKey)
	route(s, operation{
		id: "keys.revoke", method: http.MethodPost, path: "/keys/{id}/revoke", needs: access.ManageKeys,
		summary: "End a key for good",
	}, s.revokeKey)
}

func (s *server) listKeys(ctx context.Context, actor access.Actor, account *accounts.Account, in *accountPaging) (list[keys.Key], error) {
	return pageByID(in.Paging, func(k keys.Key) int64 { return k.ID }, func(after int64, limit int) ([]keys.Key, error) {
		return s.Keys.List(ctx, actor, account.ID, after, limit)
	})
}

func (s *server) createKey(ctx context.Context, actor access.Actor, account *accounts.Account, in *withSlug[keys.Input]) (keys.Issued, error) {
	return s.Keys.Create(ctx, actor, account.ID, in.Body)
}

func (s *server) getKey(ctx context.Context, actor access.Actor, in *ByID) (keys.Key, error) {
	return s.Keys.Get(ctx, actor, in.id)
}

func (s *server) updateKey(ctx context.Context, actor access.Actor, in *withID[keys.Update]) (keys.Key, error) {
	return s.Keys.Update(ctx, actor, in.id, in.Body)
}

func (s *server) rotateKey(ctx context.Context, actor access.Actor, in *withID[*keys.Rotation]) (keys.Issued, error) {
	return s.Keys.Rotate(ctx, actor, in.id, *cmp.Or(in.Body, &keys.Rotation{}))
}

func (s *server) revokeKey(ctx context.Context, actor access.Actor, in *withID[*empty]) (keys.Key, error) {
	return s.Keys.Revoke(ctx, actor, in.id)
}
