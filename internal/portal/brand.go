package portal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/portal/store"
)

const maxNameLength = 60

// apiURL admits nothing that a shell would read as more than text.
var apiURL = regexp.MustCompile(`^(?i:https?)://[\w.-]{1,253}(:[0-9]{1,5})?(/[\w./%-]{0,200})?$`)

// Brand is how the API company appears to its partners. What is empty is Headroom's own.
type Brand struct {
	Name string `json:"name"`
	// Accent is a colour such as #2457d6.
	Accent string `json:"accent"`
	// APIURL is where partners call the API, without a final slash.
	APIURL string `json:"api_url"`
	// LogoVersion changes with the logo.
	LogoVersion string `json:"logo_version"`
}

// Title is the name to show.
func (b Brand) Title() string { return cmp.Or(b.Name, "Headroom") }

// BrandInput replaces all of the brand but its logo.
type BrandInput struct {
	Name   string `json:"name,omitempty"`
	Accent string `json:"accent,omitempty" doc:"In hexadecimal. It is made darker or lighter as far as text needs."`
	APIURL string `json:"api_url,omitempty" doc:"Where partners call the API, for the portal's curl line."`
}

// Brand is public: the sign-in page shows it.
func (s *Service) Brand(ctx context.Context) (Brand, error) {
	row, err := store.New(s.store.DB(ctx)).BrandGet(ctx)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return Brand{}, fmt.Errorf("read brand: %w", err)
	}
	return brandOf(row), nil
}

func brandOf(row store.BrandGetRow) Brand {
	return Brand{Name: row.Name, Accent: row.Accent, APIURL: row.ApiUrl, LogoVersion: row.LogoVersion}
}

// SetBrand replaces all of the brand but its logo.
func (s *Service) SetBrand(ctx context.Context, actor access.Actor, in BrandInput) (Brand, error) {
	return s.editBrand(ctx, actor, func(ctx context.Context, q *store.Queries, brand *Brand) error {
		var fields fault.Fields
		if brand.Name = strings.TrimSpace(in.Name); brand.Name != "" {
			fields.Text("name", brand.Name, maxNameLength)
		}
		if brand.Accent = strings.TrimSpace(in.Accent); brand.Accent != "" {
			accent, ok := ParseColour(brand.Accent)
			if !ok {
				fields.Add("accent", "must be a colour in hexadecimal, such as #0f766e")
			}
			brand.Accent = accent.String()
		}
		if brand.APIURL = strings.TrimRight(strings.TrimSpace(in.APIURL), "/"); brand.APIURL != "" && !apiURL.MatchString(brand.APIURL) {
			fields.Add("api_url", "must be an address such as https://api.example.com, with no query, space or quote")
		}
		if err := fields.Err(); err != nil {
			return err
		}
		return q.BrandUpdate(ctx, store.BrandUpdateParams{Name: brand.Name, Accent: brand.Accent, ApiUrl: brand.APIURL})
	})
}

func (s *Service) editBrand(ctx context.Context, actor access.Actor, edit func(context.Context, *store.Queries, *Brand) error) (after Brand, err error) {
	if err := actor.Require(access.Administer); err != nil {
		return Brand{}, err
	}
	err = s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		q := store.New(tx)
		row, err := q.BrandLock(ctx)
		if err != nil {
			return fmt.Errorf("lock brand: %w", err)
		}
		before := brandOf(store.BrandGetRow(row))
		after = before
		if err := edit(ctx, q, &after); err != nil || after == before {
			return err
		}
		return change.Audit(ctx, tx, change.Entry[Brand]{Action: "brand.update", Subject: "portal", Before: &before, After: &after})
	})
	return after, err
}
