package views

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/usage/series"
)

// Stretch is the time that a page of charts is about, and how it was asked for.
type Stretch struct {
	// Form holds the address's query: from, to, at, step and split.
	*Form
	series.Query
	// Start and End bound it. It is one billing period if Query.From is zero.
	Start, End time.Time
	// Coarsened is whether hours were asked for, and the range is too long for them.
	Coarsened bool
}

func (s Stretch) isPeriod() bool { return s.From.IsZero() }

// query returns the stretch's own, without what is empty.
func (s Stretch) query() string {
	query := maps.Clone(s.Values)
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	return "?" + query.Encode()
}

// shortcuts lead to the usual ranges, with the same split.
func (s Stretch) shortcuts(p Portal, page string, now time.Time) []link {
	to := func(label, name, value string) link {
		return link{label, p.Path(page) + "?" + url.Values{"split": {string(s.Split)}, name: {value}}.Encode()}
	}
	links := []link{to("Since yesterday", "step", "hour"), to("This period", "step", "day")}
	start := p.Account.Calendar.At(now).Start
	if s.isPeriod() {
		start = s.Start
	}
	if p.Account.StartsAt.Before(start) {
		links = append(links, to("Period before", "at", start.Add(-time.Second).UTC().Format(time.RFC3339)))
	}
	return append(links, to("Last 12 periods", "step", "period"))
}

// largest returns the indexes below n whose size is not zero, the largest first.
func largest(n int, size func(int) int64) (order []int) {
	for i := range n {
		if size(i) != 0 {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(size(b), size(a)) })
	return order
}

func strandName(s series.Strand) string {
	switch s.Reason {
	case "":
		return s.Name
	case client.RateLimited:
		return "Over the “" + s.Limit + "” limit"
	default:
		return cmp.Or(reasonWords[s.Reason], "Other")
	}
}
