package app

import (
	"context"
	"strings"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/change"
)

// CreateToken returns the secret of a new API token. It may come before a node's first start.
func CreateToken(ctx context.Context, storage Storage, name, role string) (secret string, err error) {
	token := auth.NewToken{Name: name, Role: access.Role(strings.ToLower(strings.TrimSpace(role)))}
	err = withStore(ctx, storage, createIt, func(s *change.Store) (err error) {
		_, secret, err = auth.New(s).CreateToken(ctx, access.System(), token)
		return err
	})
	return secret, err
}

// RecoverAdmin makes a member of staff an active admin. It returns the link,
// under publicURL, at which they set a new password.
func RecoverAdmin(ctx context.Context, storage Storage, publicURL, email string) (string, error) {
	pages := Pages{PublicURL: publicURL}
	if err := pages.normalizePublicURL(); err != nil {
		return "", err
	}
	var link auth.Link
	err := withStore(ctx, storage, refuse, func(s *change.Store) (err error) {
		link, err = auth.New(s).RecoverAdmin(ctx, email)
		return err
	})
	return pages.PublicURL + link.Path, err
}
