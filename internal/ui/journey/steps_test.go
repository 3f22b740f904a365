package journey

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/app/apptest"
)

// The steps of a journey find things as a person does, by the words on the page.

// load takes a step that leads to another page, and requires that page to be no error.
func (b *browser) load(step chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if status := b.respond(step); status != http.StatusOK {
		require.Failf(b.t, "the page is an error", "%d: %s", status, b.text())
	}
}

func (b *browser) open(path string) {
	b.t.Helper()
	b.load(chromedp.Navigate(b.site + path))
}

// pressable selects the first link, button or summary with the given words.
func pressable(words string) string {
	return fmt.Sprintf(`((//a|//button|//summary)[normalize-space()=%q or @aria-label=%[1]q])[1]`, words)
}

// labelled selects the first input with the given label, which may go on to a description.
func labelled(label string) string {
	named := fmt.Sprintf(`//label[normalize-space()=%q or .//*[normalize-space()=%[1]q]]`, label)
	return fmt.Sprintf(`(//*[@id=%s/@for]|%[1]s//input|(//input|//select|//textarea)[@aria-label=%q])[1]`, named, label)
}

// find fails at once if the page has no such element, where chromedp would wait for one.
func (b *browser) find(xpath string) string {
	b.t.Helper()
	if !evaluate[bool](b, fmt.Sprintf(`document.evaluate(%q, document, null, XPathResult.BOOLEAN_TYPE).booleanValue`, xpath)) {
		require.Failf(b.t, "not on the page", "%s\n%s", xpath, b.text())
	}
	return xpath
}

// press clicks a link or button that leads to another page.
func (b *browser) press(words string) {
	b.t.Helper()
	b.load(chromedp.Click(b.find(pressable(words))))
}

// pressRefused is press for a form that must come back with the given status.
func (b *browser) pressRefused(words string, status int) {
	b.t.Helper()
	require.Equal(b.t, status, b.respond(chromedp.Click(b.find(pressable(words)))), b.text())
}

// fill takes pairs of a label and what to put in its input. Times are written as 2027-03-12T09:00.
func (b *browser) fill(pairs ...string) {
	b.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		input := b.find(labelled(pairs[i]))
		b.do(chromedp.WaitVisible(input), chromedp.SetValue(input, pairs[i+1]))
	}
}

// choose picks the first option of a list whose words start as given.
func (b *browser) choose(label, option string) {
	b.t.Helper()
	list := labelled(label)
	value := run(b, chromedp.Value(b.find(fmt.Sprintf(`(%s//option[starts-with(normalize-space(), %q)])[1]`, list, option))))
	b.do(chromedp.SetValue(list, value))
}

// tick clicks checkboxes or radio buttons.
func (b *browser) tick(labels ...string) {
	b.t.Helper()
	for _, label := range labels {
		b.do(chromedp.Click(b.find(labelled(label))))
	}
}

// upload gives a file input a file of that name and content.
func (b *browser) upload(label, name, content string) {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), name)
	require.NoError(b.t, os.WriteFile(path, []byte(content), 0o600))
	b.do(chromedp.SetUploadFiles(b.find(labelled(label)), []string{path}))
}

// text is what is on show, with one space between words.
func (b *browser) text() string {
	b.t.Helper()
	return strings.Join(strings.Fields(evaluate[string](b, "document.body.innerText")), " ")
}

// await waits for a live part of the page to show the words.
func (b *browser) await(words string) {
	b.t.Helper()
	b.repeatUntil(words, func() {})
}

// reloadUntil waits for a background job to put the words on the page.
func (b *browser) reloadUntil(words string) {
	b.t.Helper()
	b.repeatUntil(words, func() { b.load(chromedp.Reload()) })
}

func (b *browser) repeatUntil(words string, step func()) {
	b.t.Helper()
	for deadline := time.Now().Add(apptest.Patience); !strings.Contains(b.text(), words) && time.Now().Before(deadline); step() {
		time.Sleep(10 * apptest.Tick)
	}
	require.Contains(b.t, b.text(), words)
}

// download fetches what a link leads to, as the person who is signed in.
func (b *browser) download(words string) apptest.Reply {
	b.t.Helper()
	address := run(b, chromedp.JavascriptAttribute[string](b.find(pressable(words)), "href"))
	return apptest.Send(b.t, http.MethodGet, address, "", "Cookie", b.cookies())
}
