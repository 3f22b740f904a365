package journey

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/app/apptest"
	"github.com/headroom/headroom/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// browser is one tab of a Chromium of the test's own.
type browser struct {
	t    *testing.T
	ctx  context.Context
	site string
}

// newBrowser fails the test if a page throws, or breaks its content security policy.
func newBrowser(t *testing.T, site string) *browser {
	t.Helper()
	// chromedp finds the browser, and turns its sandbox off only for root.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.WSURLReadTimeout(apptest.Patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	ctx, expire := context.WithTimeout(t.Context(), 5*time.Minute)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	b := &browser{t: t, ctx: ctx, site: site}

	var watcher sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		quit()
		expire()
		watcher.Wait()
	})
	messages := chromedp.Console(ctx)
	watcher.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			assert.NotEqual(t, chromedp.ConsoleException, message.Type, message.Text)
			assert.NotContains(t, message.Text, "Content Security Policy")
		}
	})
	b.do(chromedp.EmulateViewport(1280, 900))
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

// load takes a step that leads to another page, and requires that page to be no error.
func (b *browser) load(step chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	response, err := chromedp.RunResponse(b.ctx, step)
	require.NoError(b.t, err)
	require.EqualValues(b.t, 200, response.Status, b.text())
}

func (b *browser) open(path string) {
	b.t.Helper()
	b.load(chromedp.Navigate(b.site + path))
}

// press clicks the link or button with the given words.
func (b *browser) press(words string) {
	b.t.Helper()
	b.load(chromedp.Click(fmt.Sprintf(`(//a|//button)[normalize-space()=%q or @aria-label=%[1]q]`, words)))
}

// labelled selects the first input with the given label.
func labelled(label string) string {
	return fmt.Sprintf(`(//*[@id=//label[.=%q]/@for]|//input[@aria-label=%[1]q])[1]`, label)
}

// fill takes pairs of a label and what to type over its input.
func (b *browser) fill(pairs ...string) {
	b.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		b.do(chromedp.Clear(labelled(pairs[i])), chromedp.SendKeys(labelled(pairs[i]), pairs[i+1]))
	}
}

func evaluate[T any](b *browser, expression string, options ...chromedp.EvaluateOption) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression, options...))
	require.NoError(b.t, err)
	return value
}

// text is what is on show, with one space between words.
func (b *browser) text() string {
	b.t.Helper()
	return strings.Join(strings.Fields(evaluate[string](b, "document.body.innerText")), " ")
}

// cookies returns the browser's Cookie header for the site.
func (b *browser) cookies() string {
	b.t.Helper()
	found, err := chromedp.Call(b.ctx, network.GetCookies, network.GetCookiesParams{})
	require.NoError(b.t, err)
	var pairs []string
	for _, cookie := range found.Cookies {
		pairs = append(pairs, cookie.Name+"="+cookie.Value)
	}
	return strings.Join(pairs, "; ")
}
