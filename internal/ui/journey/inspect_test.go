package journey

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const desk, phone = 1280, 375

// screenshots is the folder for a picture of every inspected page, if any.
var screenshots = os.Getenv("HEADROOM_SCREENSHOTS")

var axeSource = sync.OnceValues(func() ([]byte, error) {
	return os.ReadFile("testdata/axe/node_modules/axe-core/axe.min.js")
})

// inspect holds the open page, with all that is folded away unfolded, to
// axe-core in both schemes and to the width of a phone. A journey calls it on
// a page that no link leads to. It needs the pages' scripts to be on.
func (b *browser) inspect(name string) {
	b.t.Helper()
	if screenshots != "" {
		b.photograph(name)
	}
	source, err := axeSource()
	require.NoError(b.t, err, "run: npm ci --prefix internal/ui/journey/testdata/axe")
	evaluate[bool](b, string(source)+`;
		document.querySelectorAll("details:not([open])").forEach(d => { d.open = true; d.dataset.unfolded = "" }); true`)

	assert.Empty(b.t, b.violations(`{}`), "%s, light", name)
	b.resize(phone)
	b.assertFits(name)
	b.prefer("dark")
	assert.Empty(b.t, b.violations(`{runOnly: ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]}`), "%s, dark, on a phone", name)

	b.prefer("light")
	b.resize(desk)
	evaluate[bool](b, `document.querySelectorAll("[data-unfolded]").forEach(d => d.open = false); true`)
}

// violations returns what axe-core finds serious or critical.
func (b *browser) violations(options string) []string {
	b.t.Helper()
	return evaluate[[]string](b, `axe.run({...`+options+`, resultTypes: ["violations"], preload: false, iframes: false}).then(found => found.violations
		.filter(v => v.impact === "serious" || v.impact === "critical")
		.map(v => v.id + ": " + v.nodes[0].html.slice(0, 200) + " " + v.nodes[0].failureSummary))`, chromedp.EvalAwaitPromise)
}

// assertFits checks that neither the page, nor a card or a table in it, is wider than its room.
func (b *browser) assertFits(name string) {
	b.t.Helper()
	assert.Empty(b.t, evaluate[[]string](b, `[document.documentElement, ...document.querySelectorAll(".card, .scroll")]
		.filter(e => e.checkVisibility() && e.scrollWidth > e.clientWidth)
		.map(e => e.tagName + "." + e.className + ": " + e.innerText.slice(0, 60))`), "%s is too wide", name)
}

func (b *browser) resize(width int64) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(width, 900))
}

func (b *browser) prefer(scheme string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	require.NoError(b.t, err)
}

// photograph ends as a browser starts: light, and as wide as a desk's screen.
func (b *browser) photograph(name string) {
	b.t.Helper()
	require.NoError(b.t, os.MkdirAll(filepath.Dir(filepath.Join(screenshots, name)), 0o750))
	for _, width := range []int64{phone, desk} {
		b.resize(width)
		for _, scheme := range []string{"dark", "light"} {
			b.prefer(scheme)
			path := filepath.Join(screenshots, fmt.Sprintf("%s.%d.%s.png", name, width, scheme))
			require.NoError(b.t, os.WriteFile(path, run(b, chromedp.FullScreenshot(100)), 0o600))
		}
	}
}
