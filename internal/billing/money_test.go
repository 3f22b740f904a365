package billing_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/headroom/headroom/internal/billing"
)

func TestSumInTakesNoTextForZero(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "1.25", billing.SumIn("USD", "", "2", "-0.75", billing.Negate("")))
	for _, text := range []string{"1,000", "NaN", "-", "--1"} {
		assert.Panics(t, func() { billing.SumIn("USD", "1", text) }, text)
	}
}
