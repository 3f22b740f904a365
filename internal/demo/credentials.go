package demo

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/keys"
)

// SignIn is a link that signs its holder in as the demo's user of one role.
type SignIn struct {
	Role access.Role
	// Path is the link without scheme and host.
	Path string
}

// Print writes how to use the demo. The URLs are those of the two listeners,
// such as "http://127.0.0.1:8080".
func (d *Demo) Print(w io.Writer, consoleURL, checkURL string) error {
	var text strings.Builder
	fmt.Fprintf(&text, "\nThe demo is at %s\nIts company, partners and usage are all made up.\n\nSign in as\n", consoleURL)
	for _, s := range d.SignIns {
		fmt.Fprintf(&text, "  %-8s %s%s\n", s.Role, consoleURL, s.Path)
	}
	fmt.Fprintf(&text, "\nCall the API as the partner %s\n  curl -i -H 'X-API-Key: %s' %s/v1/ping\n\n", homeSlug, d.Key, checkURL)
	_, err := io.WriteString(w, text.String())
	return err
}

// secretGrace is how long the secrets of the start before this one go on working.
const secretGrace = 7 * day

// issueCredentials makes new links and secrets, since old ones can't be read back.
func (b *builder) issueCredentials(ctx context.Context, d *Demo) error {
	b.at(b.now)
	for _, role := range roles {
		person, found := b.actors[role]
		if !found {
			continue
		}
		link, err := auth.New(b.store).DemoLink(ctx, access.System(), person.UserID)
		if err != nil {
			return err
		}
		d.SignIns = append(d.SignIns, SignIn{Role: role, Path: link.Path})
	}
	w, err := b.loadWorld(ctx)
	if err != nil {
		return err
	}
	for _, c := range w.customers {
		if c.account.Slug == homeSlug {
			if d.Key, err = b.newSecret(ctx, c, printedKey); err != nil {
				return err
			}
		}
		// A partner whose key was revoked by hand stays quiet.
		if _, ok := c.keys[productionKey]; ok {
			secret, err := b.newSecret(ctx, c, productionKey)
			if err != nil {
				return err
			}
			d.callers = append(d.callers, caller{customer: c, secret: secret})
		}
	}
	return nil
}

// newSecret rotates the customer's key of that name, or creates it.
func (b *builder) newSecret(ctx context.Context, c *customer, name string) (string, error) {
	var (
		issued keys.Issued
		err    error
	)
	if key, ok := c.keys[name]; ok {
		issued, err = keys.New(b.store).Rotate(ctx, access.System(), key.ID, keys.Rotation{GraceSeconds: int64(secretGrace / time.Second)})
	} else {
		issued, err = keys.New(b.store).Create(ctx, access.System(), c.account.ID, keys.Input{Name: name})
	}
	if err != nil {
		return "", fmt.Errorf("key %q of %s: %w", name, c.account.Slug, err)
	}
	return *issued.Secret, nil
}
