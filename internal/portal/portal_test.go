package portal

import (
	"bytes"
	"image"
	"image/jpeg"
	"image/png"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestAnyAccentIsReadableInLightAndDark(t *testing.T) {
	t.Parallel()
	assert.InDelta(t, 21, contrast(Colour{}, Colour{0xff, 0xff, 0xff}), 0.001)
	rapid.Check(t, func(t *rapid.T) {
		brand := Colour(rapid.SliceOfN(rapid.Byte(), 3, 3).Draw(t, "brand"))
		for _, s := range []scheme{light, dark} {
			accent, soft := s.shades(brand)
			for _, ground := range []Colour{s.surface, s.sunken, soft} {
				require.GreaterOrEqual(t, contrast(accent, ground), 4.5)
			}
		}
	})
	blue, ok := ParseColour("00A")
	require.True(t, ok)
	assert.Contains(t, AccentSheet(blue), ":root { --accent: #0000aa;", "a colour that is readable is kept")
	for _, text := range []string{"", "red", "#12345", "#000;}", "#gggggg"} {
		_, ok := ParseColour(text)
		assert.False(t, ok, text)
	}
}

func TestALogoKeepsOnlyItsPixels(t *testing.T) {
	t.Parallel()
	const script = "<script>alert(1)</script>"
	var small, photo, wide bytes.Buffer
	require.NoError(t, png.Encode(&small, image.NewGray(image.Rect(0, 0, 8, 8))))
	require.NoError(t, jpeg.Encode(&photo, image.NewGray(image.Rect(0, 0, 8, 8)), nil))
	require.NoError(t, png.Encode(&wide, image.NewGray(image.Rect(0, 0, MaxLogoSide+1, 1))))
	for _, file := range []string{small.String(), photo.String()} {
		logo, err := redraw([]byte(file + script))
		require.NoError(t, err)
		assert.Equal(t, small.Bytes(), logo)
	}
	for cause, file := range map[string]string{
		"PNG or JPEG": `<svg xmlns="http://www.w3.org/2000/svg">` + script + "</svg>",
		"pixels":      wide.String(),
		"cut short":   small.String()[:small.Len()-20],
		"at most":     string(make([]byte, MaxLogoBytes+1)),
	} {
		_, err := redraw([]byte(file))
		assert.ErrorContains(t, err, cause)
	}
}
