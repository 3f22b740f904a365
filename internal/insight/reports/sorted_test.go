package reports

import (
	"cmp"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func sortedNumbers(t *testing.T, numbers []int) (all []int, err error) {
	rows, err := sorted(t.Context(), cmp.Compare[int], func(put func(int) error) error {
		for _, n := range numbers {
			if err := put(n); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for n, err := range rows {
		if err != nil {
			return all, err
		}
		all = append(all, n)
	}
	return all, nil
}

// It sets the environment, so it can't be parallel.
func TestManyRowsAreSortedOnDiskOrFailWhole(t *testing.T) {
	many := rand.New(rand.NewPCG(1, 2)).Perm(6*sortChunk + 1)
	for _, numbers := range [][]int{nil, {2, 1}, many} {
		all, err := sortedNumbers(t, numbers)
		require.NoError(t, err)
		assert.Equal(t, slices.Sorted(slices.Values(numbers)), all)
	}

	t.Setenv("TMPDIR", filepath.Join("sorted.go", "no folder"))
	all, err := sortedNumbers(t, many)
	assert.Error(t, err)
	assert.Empty(t, all)
}
