package billing_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/headroom/headroom/internal/billing"
)

func TestSumInTakesNoTextForZero(t *testing.T) {
	t.Parallel()
	sum, err := billing.SumIn("USD", "", "2", "-0.75", billing.Negate(""))
	assert.NoError(t, err)
	assert.Equal(t, "1.25", sum)
	for _, text := range []string{"1,000", "NaN", "-", "--1"} {
		_, err := billing.SumIn("USD", "1", text)
		assert.ErrorContains(t, err, "is no decimal", text)
	}
}
