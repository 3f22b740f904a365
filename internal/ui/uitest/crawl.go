// Package uitest finds the console's pages by following its links, so that the
// accessibility test and the benchmark cover a new page without being told.
package uitest

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/headroom/headroom/internal/services"
	"github.com/headroom/headroom/internal/ui"
)

// Visitor reads a site as one person.
type Visitor struct {
	// Site is a node's URL, and Cookie the person's Cookie header.
	Site, Cookie string
}

// Page is one address that answered with HTML.
type Page struct {
	// Route is the address's pattern, and Variant that with the names of its query.
	Address, Route, Variant string
	// Text is that of the main element. A part of a page has none.
	Text string
}

// Get follows redirects, and returns where they ended. Any status but 200 is an error.
func (v Visitor) Get(ctx context.Context, address string) (*url.URL, string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, v.Site+address, nil)
	if err != nil {
		return nil, "", err
	}
	request.Header.Set("Cookie", v.Cookie)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("GET %s: %s", address, response.Status)
	}
	return response.Request.URL, string(body), err
}

// Crawl reads up to most pages of each variant that the given addresses lead
// to, by links, live parts and filters. Into search boxes it types search. It
// leaves out downloads, and fails on a link that is broken or not allowed.
func (v Visitor) Crawl(ctx context.Context, most int, search string, addresses ...string) ([]Page, error) {
	router := ui.New(ui.Config{Set: new(services.Set)}).(*echo.Echo) // Only its routes are used.
	var pages []Page
	asked, variants := map[string]bool{}, map[string]int{}
	for queue := slices.Clone(addresses); len(queue) > 0; queue = queue[1:] {
		target, err := url.Parse(queue[0])
		if err != nil {
			return nil, err
		}
		wanted := pageAt(router, target)
		if asked[wanted.Address] || variants[wanted.Variant] >= most || !isPage(target) {
			continue
		}
		asked[wanted.Address] = true
		variants[wanted.Variant]++
		final, body, err := v.Get(ctx, wanted.Address)
		if err != nil {
			return nil, err
		}
		page := pageAt(router, final)
		if page.Address != wanted.Address && asked[page.Address] {
			continue
		}
		asked[page.Address] = true
		document, err := html.Parse(strings.NewReader(body))
		if err != nil {
			return nil, err
		}
		for node := range document.Descendants() {
			if node.DataAtom == atom.Main {
				page.Text = text(node)
			}
			for _, lead := range leads(node, search) {
				if next, err := final.Parse(lead); err == nil && next.Host == final.Host {
					queue = append(queue, next.RequestURI())
				}
			}
		}
		pages = append(pages, page)
	}
	return pages, nil
}

// isPage leaves out files and the management API.
func isPage(address *url.URL) bool {
	return path.Ext(address.Path) == "" && !strings.HasPrefix(address.Path, "/api/")
}

func pageAt(router *echo.Echo, address *url.URL) Page {
	c := router.NewContext(nil, nil)
	router.Router().Find(http.MethodGet, address.Path, c)
	var names []string
	for name, values := range address.Query() {
		if values[0] != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return Page{Address: address.RequestURI(), Route: c.Path(), Variant: strings.TrimSuffix(c.Path()+"?"+strings.Join(names, "&"), "?")}
}

// leads returns the addresses that an element leads to.
func leads(node *html.Node, search string) []string {
	switch {
	case node.DataAtom == atom.A:
		return []string{attribute(node, "href")}
	case attribute(node, "data-refresh") != "":
		return []string{attribute(node, "data-refresh")}
	case node.DataAtom == atom.Form && attribute(node, "method") != "post":
		return filters(node, search)
	default:
		return nil
	}
}

// filters returns what a form asks for with each of its choices alone.
func filters(form *html.Node, search string) (addresses []string) {
	ask := func(input *html.Node, value string) {
		addresses = append(addresses, attribute(form, "action")+"?"+url.Values{attribute(input, "name"): {value}}.Encode())
	}
	for node := range form.Descendants() {
		if attribute(node, "type") == "search" {
			ask(node, search)
		}
		if node.DataAtom == atom.Select {
			for option := range node.Descendants() {
				if value := attribute(option, "value"); value != "" {
					ask(node, value)
				}
			}
		}
	}
	return addresses
}

func attribute(node *html.Node, name string) string {
	for _, a := range node.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func text(element *html.Node) string {
	var all strings.Builder
	for node := range element.Descendants() {
		if node.Type == html.TextNode {
			all.WriteString(node.Data)
		}
	}
	return all.String()
}
