package views

import (
	"context"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/portal"
)

// Viewer is who a page is for. Its Actor is zero for somebody who is signed out.
type Viewer struct {
	Name  string
	Actor access.Actor
	Now   time.Time
	// Path is the page's own, which marks its place in the navigation.
	Path string
	// Notice says what the viewer's last action did.
	Notice string
	// Demo is whether the data is made up.
	Demo bool
	// Brand is zero in the staff console.
	Brand portal.Brand
	// ViewingAs is the account whose partner a member of staff is viewing as.
	ViewingAs *accounts.Account
}

type viewerKey struct{}

// For returns the context in which to render pages for v.
func For(ctx context.Context, v Viewer) context.Context {
	return context.WithValue(ctx, viewerKey{}, v)
}

func viewer(ctx context.Context) Viewer {
	v, _ := ctx.Value(viewerKey{}).(Viewer)
	return v
}

func can(ctx context.Context, p access.Permission) bool { return viewer(ctx).Actor.Can(p) }

// readOnly reports whether a member of staff is viewing as a partner.
func readOnly(ctx context.Context) bool { return viewer(ctx).ViewingAs != nil }

// section returns the address in the navigation under which a path belongs.
func section(path string) string {
	first, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	if first == "keys" || first == "grants" {
		return toAccounts.Href
	}
	for _, group := range settingGroups {
		for _, s := range group.settings {
			if s.to.Href == "/"+first {
				return toSettings.Href
			}
		}
	}
	return "/" + first
}

func navigation(ctx context.Context) []link {
	if can(ctx, access.Read) {
		return []link{{"Today", "/today"}, toAccounts, toPlans, toEndpoints, {"Billing", "/billing"}, toSettings}
	}
	return []link{{"Portal", "/portal"}}
}
