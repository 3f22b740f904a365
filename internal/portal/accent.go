package portal

import (
	"encoding/hex"
	"fmt"
	"math"
	"strings"
)

// Colour is red, green and blue in sRGB.
type Colour [3]byte

// ParseColour reads #rrggbb or #rgb, in any letter case and with or without the #.
func ParseColour(text string) (Colour, bool) {
	digits := strings.TrimPrefix(text, "#")
	if len(digits) == 3 {
		digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
	}
	parts, err := hex.DecodeString(digits)
	if err != nil || len(parts) != len(Colour{}) {
		return Colour{}, false
	}
	return Colour(parts), true
}

func (c Colour) String() string { return "#" + hex.EncodeToString(c[:]) }

// towards returns the colour that is a share of the way from c to other.
func (c Colour) towards(other Colour, share float64) Colour {
	for i := range c {
		c[i] = byte(math.Round(float64(c[i]) + share*(float64(other[i])-float64(c[i]))))
	}
	return c
}

// luminance and contrast are as WCAG 2 defines them.
func (c Colour) luminance() (sum float64) {
	for i, weight := range [...]float64{0.2126, 0.7152, 0.0722} {
		if v := float64(c[i]) / 255; v <= 0.04045 {
			sum += weight * v / 12.92
		} else {
			sum += weight * math.Pow((v+0.055)/1.055, 2.4)
		}
	}
	return sum
}

func contrast(a, b Colour) float64 {
	x, y := a.luminance()+0.05, b.luminance()+0.05
	return max(x, y) / min(x, y)
}

// scheme holds the backgrounds of tokens.css that an accent is read against.
type scheme struct {
	surface, sunken Colour
	// ink is the colour that stands out most from them.
	ink Colour
}

var (
	light = scheme{surface: Colour{0xff, 0xff, 0xff}, sunken: Colour{0xf0, 0xf2, 0xf5}}
	dark  = scheme{surface: Colour{0x17, 0x1b, 0x23}, sunken: Colour{0x20, 0x26, 0x31}, ink: Colour{0xff, 0xff, 0xff}}
)

// shades returns the brand's colour, moved towards the ink only as far as text
// in it needs, and a tint to put behind it.
func (s scheme) shades(brand Colour) (accent, soft Colour) {
	// WCAG's 4.5, with a margin for the brightening of a button under the pointer.
	const least, steps = 5.2, 50
	soft = s.surface.towards(brand, 0.12)
	for step := range steps {
		accent = brand.towards(s.ink, float64(step)/steps)
		if min(contrast(accent, soft), contrast(accent, s.sunken)) >= least {
			return accent, soft
		}
	}
	return s.ink, soft
}

func (s scheme) rule(brand Colour) string {
	accent, soft := s.shades(brand)
	return fmt.Sprintf(":root { --accent: %s; --accent-soft: %s; --on-accent: %s; }", accent, soft, s.surface)
}

// AccentSheet returns the style sheet that puts a brand's colour in place of
// Headroom's. Any colour gives readable text, in light and in dark.
func AccentSheet(brand Colour) string {
	return light.rule(brand) + "\n@media (prefers-color-scheme: dark) { " + dark.rule(brand) + " }\n"
}
