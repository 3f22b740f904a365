package paging_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/paging"
)

func TestFollowingCursorsGivesEachItemOnce(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		all := rapid.SliceOfDistinct(rapid.Int64Min(1), rapid.ID).Draw(t, "ids")
		slices.Sort(all)
		limit := rapid.IntRange(0, 8).Draw(t, "limit")
		seen := []int64{}
		for cursor, more := "", true; more; more = cursor != "" {
			var problems fault.Fields
			after, size := paging.ByID(&problems, cursor, limit)
			require.Empty(t, problems)
			rest := slices.DeleteFunc(slices.Clone(all), func(id int64) bool { return id <= after })
			var page []int64
			page, cursor = paging.CutByID(rest[:min(len(rest), size+1)], size, rapid.ID)
			require.LessOrEqual(t, len(page), size)
			require.True(t, len(page) > 0 || len(all) == 0, "no cursor leads to an empty page")
			seen = append(seen, page...)
		}
		require.Equal(t, all, seen)
	})
}

func TestBadCursorsAndLimitsAreNamed(t *testing.T) {
	t.Parallel()
	for _, cursor := range []string{"0", "-1", "x", "1 ", "99999999999999999999"} {
		var problems fault.Fields
		paging.ByID(&problems, cursor, paging.MaxSize)
		assert.EqualError(t, problems.Err(), "cursor must be one that the page before returned", cursor)
	}
	for _, limit := range []int{-1, paging.MaxSize + 1} {
		var problems fault.Fields
		paging.BySlug(&problems, "a\x00", limit)
		assert.EqualError(t, problems.Err(), "cursor must be one that the page before returned; limit must be from 1 to 1000")
	}
}
