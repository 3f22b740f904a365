package views

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// queryOf holds those pairs of name and value that have a value.
func queryOf(pairs []string) url.Values {
	query := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			query.Set(pair[0], pair[1])
		}
	}
	return query
}

// withQuery adds to a path the query of the pairs.
func withQuery(path string, pairs ...string) string {
	return strings.TrimSuffix(path+"?"+queryOf(pairs).Encode(), "?")
}

func id(n int64) string { return strconv.FormatInt(n, 10) }
