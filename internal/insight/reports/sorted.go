package reports

import (
	"cmp"
	"context"
	"encoding/json"
	"iter"
	"os"

	"github.com/lanrat/extsort"
)

// sortChunk is how many rows are sorted in memory at a time. More go through a
// temporary file, which has no name and so is gone once it is closed.
const sortChunk = 10_000

// sorted returns in order the rows that produce puts. They can be read once, and
// what holds them is freed when reading stops or ctx ends.
func sorted[R any](ctx context.Context, order func(a, b R) int, produce func(put func(R) error) error) (iter.Seq2[R, error], error) {
	ctx, cancel := context.WithCancel(ctx)
	input := make(chan R, rowChunk)
	sorter, output, failure := extsort.Generic(input,
		func(data []byte) (row R, err error) { err = json.Unmarshal(data, &row); return row, err },
		func(row R) ([]byte, error) { return json.Marshal(&row) },
		order, &extsort.Config{ChunkSize: sortChunk, NumWorkers: 1, SortedChanBuffSize: rowChunk, TempFilesDir: os.TempDir()})

	// Sort returns once it has taken all input, or has failed and will take no more.
	taken := make(chan struct{})
	go func() {
		defer close(taken)
		sorter.Sort(ctx)
	}()
	err := produce(func(row R) error {
		select {
		case input <- row:
			return nil
		case <-taken:
			return cmp.Or(<-failure, ctx.Err())
		}
	})
	if err != nil {
		cancel()
		return nil, err
	}
	close(input)
	<-taken
	return func(yield func(R, error) bool) {
		defer cancel()
		for row := range output {
			if !yield(row, nil) {
				return
			}
		}
		if err := <-failure; err != nil {
			yield(*new(R), err)
		}
	}, nil
}
