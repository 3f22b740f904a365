package ui

import (
	"bytes"
	"image"
	"image/png"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/portal"
)

var portalArea = area{
	whoMay: map[string][]access.Role{
		"/brand/accent.css": nil,
		"/brand/logo.png":   nil,
	},
	fill: func(s *site) {
		must(s.Portal.SetBrand(s.t.Context(), system, portal.BrandInput{Name: "<b>Brand</b>", Accent: "#0f766e"}))
		must(s.Portal.SetLogo(s.t.Context(), system, smallPNG()))
	},
}

func smallPNG() []byte {
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, 4, 4))); err != nil {
		panic(err)
	}
	return file.Bytes()
}
