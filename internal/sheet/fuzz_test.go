package sheet

import (
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/fault"
)

func FuzzAFileIsReadOrRefused(f *testing.F) {
	for _, seed := range []string{
		"name,units\npear,3\n", "Title\r\n\r\nUnits;Name\r\n1.000,00;\"a\nb\"\r\n", "sep=\t\nname\tunits\n\t1\n", "\xff\xfen\x00a\x00m\x00e\x00\n\x00x\x00",
		"name\ncaf\xe9", "name\n\"open", "name,name\n1,2,3", "PK\x03\x04", "\xef\xbb\xbf", "sep=", "name\n\x00",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		s, err := fruit.Read(strings.NewReader(file))
		if err != nil {
			require.Contains(t, []fault.Code{fault.Invalid, fault.TooLarge}, fault.From(err).Code)
			return
		}
		require.LessOrEqual(t, len(s.Rows), fruit.MaxRows)
		for _, row := range s.Rows {
			name := row.Text("name")
			require.True(t, utf8.ValidString(name) && !strings.Contains(name, "\x00"), "Postgres must be able to store %q", name)
		}
	})
}

func FuzzACellIsReadOrNamedAsAProblem(f *testing.F) {
	for _, seed := range []string{
		"1,000", "1.000,00", "1.5E+06", "9E+999", "-1", "9223372036854775808", "yes", "=1+1", "'@x", " '-", "2027-01-31 18:00+02",
		"31/01/2027", "1/2/2027", "Jan 2, 2027 3:04 pm", "0000-01-01T00:00+24", "2027-03-28 02:30", "46418",
	} {
		f.Add(seed)
	}
	zone, err := time.LoadLocation("Europe/Berlin")
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, cell string) {
		rowOf := func(text string) Row {
			return Row{sheet: &Sheet{places: map[string]int{"c": 0}}, cells: []string{text}}
		}
		require.Equal(t, cell, rowOf(AsText(cell)).Text("c"))
		require.NotRegexp(t, `^ *[=+@\t\r-]`, AsText(cell))

		row := rowOf(cell)
		whole, at := row.Whole("c"), row.Time("c", zone)
		if cell != "" && (whole == nil || at == nil) {
			require.Error(t, row.sheet.Problems.Err())
		}
		if whole != nil {
			require.GreaterOrEqual(t, *whole, int64(0))
			require.Equal(t, whole, rowOf(strconv.FormatInt(*whole, 10)).Whole("c"))
		}
		// Whoever takes a time refuses other years.
		if at != nil && at.Year() >= 2000 && at.Year() < 2200 {
			again := rowOf(at.UTC().Format(time.RFC3339)).Time("c", zone)
			require.True(t, again != nil && again.Equal(*at))
		}
	})
}
