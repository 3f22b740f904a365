package portal

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // Registers the format with image.Decode.
	"image/png"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/portal/store"
)

// The largest logo that is taken, as a file and in pixels each way.
const (
	MaxLogoBytes = 512 << 10
	MaxLogoSide  = 2000
)

// Logo returns the logo as a PNG, and its version. It is public.
func (s *Service) Logo(ctx context.Context) (file []byte, version string, err error) {
	row, err := store.New(s.store.DB(ctx)).LogoGet(ctx)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, "", fault.New(fault.NotFound, "No logo is set.")
	}
	if err != nil {
		return nil, "", fmt.Errorf("read logo: %w", err)
	}
	return row.Logo, row.LogoVersion, nil
}

// SetLogo takes a PNG or JPEG file. Only its pixels are kept, so nothing else
// that the file holds is ever served.
func (s *Service) SetLogo(ctx context.Context, actor access.Actor, file []byte) (Brand, error) {
	return s.editBrand(ctx, actor, func(ctx context.Context, q *store.Queries, brand *Brand) error {
		logo, err := redraw(file)
		if err != nil {
			return err
		}
		sum := sha256.Sum256(logo)
		brand.LogoVersion = hex.EncodeToString(sum[:6])
		return q.LogoUpdate(ctx, store.LogoUpdateParams{Logo: logo, LogoVersion: brand.LogoVersion})
	})
}

// RemoveLogo leaves the name to stand alone.
func (s *Service) RemoveLogo(ctx context.Context, actor access.Actor) (Brand, error) {
	return s.editBrand(ctx, actor, func(ctx context.Context, q *store.Queries, brand *Brand) error {
		brand.LogoVersion = ""
		return q.LogoUpdate(ctx, store.LogoUpdateParams{})
	})
}

func redraw(file []byte) ([]byte, error) {
	if len(file) > MaxLogoBytes {
		return nil, fault.On(fault.TooLarge, "logo", "must be at most %d KB", MaxLogoBytes>>10)
	}
	// The size is read first, since a small file can claim a huge picture.
	size, _, err := image.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		return nil, fault.On(fault.Invalid, "logo", "must be a PNG or JPEG file; SVG is refused because it can hold script")
	}
	if max(size.Width, size.Height) > MaxLogoSide || min(size.Width, size.Height) < 1 {
		return nil, fault.On(fault.Invalid, "logo", "must be 1 to %d pixels each way, and is %d by %d", MaxLogoSide, size.Width, size.Height)
	}
	picture, _, err := image.Decode(bytes.NewReader(file))
	if err != nil {
		return nil, fault.On(fault.Invalid, "logo", "is damaged or cut short")
	}
	var logo bytes.Buffer
	if err := png.Encode(&logo, picture); err != nil {
		return nil, fmt.Errorf("encode logo: %w", err)
	}
	return logo.Bytes(), nil
}
