package portal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/portal/store"
)

const maxNameLength = 60

// Brand is how the API company appears to its partners. What is empty is Headroom's own.
type Brand struct {
	Name string `json:"name"`
	// Accent is a colour such as #2457d6.
	Accent string `json:"accent"`
	// LogoVersion changes with the logo.
	LogoVersion string `json:"logo_version"`
}

// Title is the name to show.
func (b Brand) Title() string { return cmp.Or(b.Name, "Headroom") }

// BrandInput replaces the name and the accent colour.
type BrandInput struct {
	Name   string `json:"name,omitempty"`
	Accent string `json:"accent,omitempty"`
}

// Brand is public: the sign-in page shows it.
func (s *Service) Brand(ctx context.Context) (Brand, error) {
	row, err := store.New(s.store.DB(ctx)).BrandGet(ctx)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return Brand{}, fmt.Errorf("read brand: %w", err)
	}
	return Brand(row), nil
}

// SetBrand replaces the name and the accent colour, and keeps the logo.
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
		if err := fields.Err(); err != nil {
			return err
		}
		return q.BrandUpdate(ctx, store.BrandUpdateParams{Name: brand.Name, Accent: brand.Accent})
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
		before := Brand(row)
		after = before
		if err := edit(ctx, q, &after); err != nil || after == before {
			return err
		}
		return change.Audit(ctx, tx, change.Entry[Brand]{Action: "brand.update", Subject: "portal", Before: &before, After: &after})
	})
	return after, err
}
