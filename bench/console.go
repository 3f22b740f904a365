//go:build linux

package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/ui/uitest"
)

const (
	pageBar, moveInBar = 100 * time.Millisecond, 30 * time.Second
	// addressesPerPage is how many accounts, plans or filters stand for one kind of page.
	addressesPerPage = 10
	loadsPerPage     = 40
	movedKeys        = 100_000
)

// consoleVisitors are people of console_seed.sql, and where each starts.
var consoleVisitors = []struct {
	role      string
	userID    int64
	addresses []string
}{
	{"admin", 1, []string{"/", "/accounts/partner-0", "/accounts/partner-490", "/search?q=hr_c4ca4238", "/search?q=partner"}},
	{"manager", 2, []string{"/"}},
	{"partner", 52, []string{"/"}},
	{"partner with 1,000 keys", largeOwnerID, []string{
		"/", largePortal + "/limits?q=1", largePortal + "/usage?split=key&step=period", largePortal + "/refusals?split=key&step=hour",
	}},
}

// timeConsole times every page of a large installation and then a move into it,
// and returns the results as Markdown.
func (l *lab) timeConsole(ctx context.Context) (report string, err error) {
	binary, err := l.build(ctx, root, "./cmd/web")
	if err != nil {
		return "", err
	}
	large := *standard
	large.endpoints = largeEndpoints
	c, err := l.install(ctx, &large)
	if err != nil {
		return "", err
	}
	if err := c.seedConsole(ctx); err != nil {
		return "", err
	}
	if err := c.seedLargeAccount(ctx); err != nil {
		return "", fmt.Errorf("write a large account: %w", err)
	}
	_, token, err := auth.New(c.store).CreateToken(ctx, access.System(), auth.NewToken{Name: "Moving in", Role: access.Admin})
	if err != nil {
		return "", err
	}
	address, err := freeAddress(ctx)
	if err != nil {
		return "", err
	}
	t := &turn{lab: l}
	defer func() { err = errors.Join(err, t.stop()) }()
	_, err = t.launch(ctx, server{address: address, argv: []string{
		binary, "serve", "--database-url", c.databaseURL, "--redis-url", c.redisURL, "--data-dir", l.dir,
		"--listen", address.String(), "--check-listen", "127.0.0.1:0",
	}})
	if err != nil {
		return "", err
	}
	site := "http://" + address.String()
	settled, err := awaitReviews(ctx, site, token)
	if err != nil {
		return "", err
	}
	pages, err := c.timePages(ctx, site)
	if err != nil {
		return "", err
	}
	took, err := timeMoveIn(ctx, site, token)
	if err != nil {
		return pages, err
	}
	return fmt.Sprintf("The node started and reviewed every active account for Today in %.0f s.\n\n%s\nMoving in %s keys took %.1f s, against a bar of %g s: %s.\n",
		settled.Seconds(), pages, whole(movedKeys), took.Seconds(), moveInBar.Seconds(), verdict(took, moveInBar)), nil
}

func verdict(took, bar time.Duration) string {
	if took < bar {
		return "met"
	}
	return "**missed**"
}

type pageTiming struct {
	role     string
	variant  string
	p50, p95 time.Duration
}

// timePages returns a table with the slowest page first.
func (c *company) timePages(ctx context.Context, site string) (string, error) {
	var timings []pageTiming
	for _, person := range consoleVisitors {
		fmt.Fprintln(os.Stderr, "Reading the pages as", person.role)
		secret := rand.Text()
		_, err := c.store.Pool.Exec(ctx, "INSERT INTO sessions (hash, user_id, expires_at) VALUES (sha256($1), $2, now() + interval '1 day')",
			[]byte(secret), person.userID)
		if err != nil {
			return "", err
		}
		visitor := uitest.Visitor{Site: site, Cookie: "headroom_session=" + secret}
		pages, err := visitor.Crawl(ctx, addressesPerPage, "cobalt pay", person.addresses...)
		if err != nil {
			return "", err
		}
		addresses := map[string][]string{}
		for _, page := range pages {
			addresses[page.Variant] = append(addresses[page.Variant], page.Address)
		}
		if addresses["/sign-in"] != nil {
			return "", fmt.Errorf("the %s is not signed in", person.role)
		}
		for _, variant := range slices.Sorted(maps.Keys(addresses)) {
			took := make([]time.Duration, loadsPerPage)
			for i := range took {
				start := time.Now()
				if _, _, err := visitor.Get(ctx, addresses[variant][i%len(addresses[variant])]); err != nil {
					return "", err
				}
				took[i] = time.Since(start)
			}
			slices.Sort(took)
			timings = append(timings, pageTiming{person.role, variant, took[loadsPerPage/2-1], took[loadsPerPage*95/100-1]})
		}
	}
	slices.SortStableFunc(timings, func(a, b pageTiming) int { return cmp.Compare(b.p95, a.p95) })
	var table strings.Builder
	table.WriteString(tableRow("Page", "As", "p50, ms", "p95, ms", fmt.Sprint("Under ", pageBar.Milliseconds(), " ms")) + "|---|---|--:|--:|---|\n")
	for _, t := range timings {
		table.WriteString(tableRow("`"+t.variant+"`", t.role,
			fmt.Sprintf("%.1f", t.p50.Seconds()*1000), fmt.Sprintf("%.1f", t.p95.Seconds()*1000), verdict(t.p95, pageBar)))
	}
	return table.String(), nil
}
