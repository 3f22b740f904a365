package journey

import (
	"context"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/app/apptest"
	"github.com/headroom/headroom/internal/testenv"
)

func TestMain(m *testing.M) {
	defer func() { quitChromium() }()
	testenv.Main(m)
}

var quitChromium = func() {}

// chromium starts the package's one browser on first use.
var chromium = sync.OnceValues(func() (context.Context, error) {
	// chromedp finds the browser, and turns its sandbox off only for root.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.WSURLReadTimeout(apptest.Patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	ctx, quit := chromedp.NewExecAllocator(context.Background(), options...)
	quitChromium = quit
	ctx, _ = chromedp.NewContext(ctx)
	return ctx, chromedp.Do(ctx)
})

// browser is a tab that shares its cookies with no other.
type browser struct {
	t    *testing.T
	ctx  context.Context
	site string
}

// newBrowser fails the test if a page throws, or breaks its content security policy.
func newBrowser(t *testing.T, site string) *browser {
	t.Helper()
	shared, err := chromium()
	require.NoError(t, err)
	ctx, closeTab := chromedp.NewContext(shared, chromedp.WithNewBrowserContext())
	b := &browser{t: t, ctx: ctx, site: site}

	var watcher sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		watcher.Wait()
	})
	// The tab lives as long as the context of its first action.
	require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(1280, 900)))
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
	return b
}

// run fails the test, with what the page says, if the action fails or never ends.
func run[T any](b *browser, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, apptest.Patience)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	if err != nil {
		ctx, cancel := context.WithTimeout(b.ctx, apptest.Patience)
		defer cancel()
		page, _ := chromedp.Run(ctx, chromedp.Evaluate[string](`location.href + "\n" + document.body.innerText`))
		require.NoError(b.t, err, page)
	}
	return value
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	run(b, chromedp.Steps(steps...))
}

func evaluate[T any](b *browser, expression string, options ...chromedp.EvaluateOption) T {
	b.t.Helper()
	return run(b, chromedp.Evaluate[T](expression, options...))
}

// respond takes a step that leads to another page, and returns that page's status.
func (b *browser) respond(step chromedp.Action[chromedp.Void]) int {
	b.t.Helper()
	var response *network.Response
	b.do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) (err error) {
		response, err = chromedp.RunResponse(ctx, step)
		return err
	}))
	require.NotNil(b.t, response, "the step loaded no page")
	return int(response.Status)
}

// withoutScripts stops the pages' own scripts from here on.
func (b *browser) withoutScripts() {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	require.NoError(b.t, err)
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
