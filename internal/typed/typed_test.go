package typed

import (
	"testing"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestWholeNumbersAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"1000000", "1,000,000", "1 000 000", "1\u202f000\u00a0000", "1.000.000", "1'000'000", "1_000_000", "10,00,000"} {
		n, err := Whole(text)
		require.NoError(t, err, text)
		assert.EqualValues(t, 1_000_000, n, text)
	}
	for text, cause := range map[string]string{
		"1.000": "write 1,000", "1,5": "no decimals", "0,500": "no decimals", "1,000.50": "no decimals", "1,00,0": "groups of three",
		"-5": "negative", "1e6": "in digits", "5k": "in digits", "1 0": "in digits", "99999999999999999999": "too large",
	} {
		_, err := Whole(text)
		assert.ErrorContains(t, err, cause, text)
	}
}

func TestEveryNumberThatIsShownCanBeTypedBack(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.Int64Min(0).Draw(t, "n")
		got, err := Whole(humanize.Comma(want))
		require.NoError(t, err)
		require.Equal(t, want, got)
	})
}

func TestDecimalsAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{"499": "499", "1,499.50": "1499.50", "1 499": "1499", "0.0004": "0.0004", ".5": "0.5", "1.499": "1.499"} {
		got, err := Decimal(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got)
	}
	for text, cause := range map[string]string{
		"1,499": "1499 or 1.499", "0,004": "one point", "1.499,50": "one point", "$5": "without a symbol", "-1": "negative", "NaN": "a number", "5.": "a number",
	} {
		_, err := Decimal(text)
		assert.ErrorContains(t, err, cause, text)
	}
}

func TestTimesAreReadInTheZone(t *testing.T) {
	t.Parallel()
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	for text, want := range map[string]string{
		"2027-03-12T18:00": "2027-03-12T17:00:00Z", "2027-07-12 18:00": "2027-07-12T16:00:00Z", "2027-03-12": "2027-03-11T23:00:00Z",
	} {
		got, err := Time(text, berlin)
		require.NoError(t, err, text)
		assert.Equal(t, want, got.Format(time.RFC3339))
	}
	for text, cause := range map[string]string{"2027-03-28T02:30": "clocks go forward", "03/04/2027": "such as", "2027-02-30T10:00": "such as"} {
		_, err := Time(text, berlin)
		assert.ErrorContains(t, err, cause, text)
	}
}
