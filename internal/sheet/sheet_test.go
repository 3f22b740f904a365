package sheet

import (
	"bytes"
	"encoding/csv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

var fruit = Format{
	Columns:  []Column{{Name: "name", Required: true}, {Name: "unit_count", Also: []string{"units"}}},
	MaxBytes: 1 << 20, MaxRows: 3,
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("name\tunits\r\nÄpfel, rot\t1000\r\nfig\t\r\n")
	require.NoError(t, err)
	for name, file := range map[string]string{
		"commas":        "name,unit_count\n\"Äpfel, rot\",\"1,000\"\nfig\n",
		"semicolons":    "\uFEFFName;Unit Count\r\nÄpfel, rot;1.000,00\r\nfig;\r\n",
		"sep":           "sep=;\nname;units\nÄpfel, rot;1E+03\nfig;",
		"UTF-16":        wide,
		"Windows-1252":  "name;units\r\n\xc4pfel, rot;1\xa0000\r\nfig;\r\n",
		"old Mac":       "name|units\rÄpfel, rot|1 000\rfig|\r",
		"title":         "Name\nAll \"fruit\", by name\n\n;UNITS (each);NAME;;\n;;;;\n;1000;Äpfel, rot;;\n\n;;fig;;\n",
		"spaces":        " name , units \n \"Äpfel, rot\", 1000 \n fig , \n",
		"other columns": "notes\tname\tunits\n\tÄpfel, rot\t1000\n\"two\nlines\"\tfig\t\n",
	} {
		s, err := fruit.Read(strings.NewReader(file))
		require.NoError(t, err, name)
		require.Len(t, s.Rows, 2, name)
		assert.Equal(t, []string{"Äpfel, rot", "fig"}, []string{s.Rows[0].Text("name"), s.Rows[1].Text("name")}, name)
		assert.Equal(t, []*int64{new(int64(1000)), nil}, []*int64{s.Rows[0].Whole("unit_count"), s.Rows[1].Whole("unit_count")}, name)
		assert.NoError(t, s.Problems.Err(), name)
	}
}

func TestAnUnreadableFileNamesItsCause(t *testing.T) {
	t.Parallel()
	for file, cause := range map[string]string{
		"":                                    "has no header",
		"PK\x03\x04":                          "is a workbook",
		"name\n\x81pfel":                      `save it as "CSV UTF-8"`,
		"n\x00a\x00m\x00e\x00":                `save it as "CSV UTF-8"`,
		"name\n\n":                            "has no rows",
		"title\nunits\n1":                     "has no column name in its header, row 2",
		"name,units,Unit count":               "two columns for unit_count, B and C",
		"name\nfig\n\"plum\npear":             "quotation mark in row 3",
		"name\na\nb\nc\nd":                    "at most 3 rows",
		"name\n" + strings.Repeat(",", 1<<17): "more than 64 KB",
		strings.Repeat("\n", 1<<20+1):         "at most 1 MB",
	} {
		_, err := fruit.Read(strings.NewReader(file))
		assert.ErrorContains(t, err, cause)
	}
}

func TestProblemsNameTheRowAndColumnButNoSecret(t *testing.T) {
	t.Parallel()
	s, err := fruit.Read(strings.NewReader("Fruit\n\nname,units,notes\nfig,1.234,\"two\nlines\"\n\nplum,1,000,ripe\npear,a-secret-in-the-wrong-place\n"))
	require.NoError(t, err)
	for _, row := range s.Rows {
		assert.Nil(t, row.Whole("unit_count"))
	}
	assert.Equal(t, []string{"notes"}, s.Ignored)
	assert.Regexp(t, `^row 4, column B \(unit_count\) holds "1.234", which is ambiguous.*1,234; `+
		`row 6, column D has a value but no header.*; row 7, column B \(unit_count\) holds a text of 27 characters, which must be`, s.Problems.Err())
}

func TestNumbersAsCellsShowThem(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]int64{
		"1,000": 1000, "1.000,00": 1000, "1,000.00": 1000, "1 000,0": 1000, "+20": 20, "20.0": 20, "0.00": 0,
		"1E+06": 1_000_000, "1,5e6": 1_500_000, "1.00E+06": 1_000_000, "1.234567E+06": 1_234_567, "2.000000e+01": 20,
	} {
		got, err := parseWhole(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	for text, cause := range map[string]string{
		"1.000": "ambiguous", "1.23457E+11": "lost digits", "1.25E+01": "whole", "20,50": "whole", "1,000,00": "whole", "1E+999": "too large", "-1": "negative",
	} {
		_, err := parseWhole(text)
		assert.ErrorContains(t, err, cause, text)
	}
}

func TestDatesAsCellsShowThem(t *testing.T) {
	t.Parallel()
	zone := time.FixedZone("", 3600)
	for want, texts := range map[string][]string{
		"2027-01-30T23:00:00Z": {"2027-01-31", "2027/1/31", "31.01.2027", "31/01/2027", "1/31/2027", "31-Jan-27", "January 31, 2027", "31 jan 2027", "20270131", "1/31/2027 0:00"},
		"2027-01-31T17:30:00Z": {"2027-01-31 18:30", "1/31/2027 6:30:00 pm", "2027-01-31T17:30:00.000Z", "2027-01-31T12:30:00-05:00", "2027-01-31 17:30:00+00", "2027-01-31 17:30 UTC"},
		"2027-02-01T23:00:00Z": {"02/02/2027"},
	} {
		for _, text := range texts {
			got, err := parseTime(text, zone)
			require.NoError(t, err, text)
			assert.Equal(t, want, got.Format(time.RFC3339), text)
		}
	}
	for text, cause := range map[string]string{
		"01/02/2027": "Write 2027-01-02 or 2027-02-01", "13/01/27": "could be the year", "46418": "number for a day", "2027-02-30": "must be a date", "2027-01-31 25:00": "must be a date",
	} {
		_, err := parseTime(text, zone)
		assert.ErrorContains(t, err, cause, text)
	}
}

func TestWrittenTextIsNoFormulaAndReadsBack(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[=+@'",; a-]{0,5}[=a]`).Filter(func(s string) bool { return s[0] != ' ' }).Draw(t, "text")
		require.NotContains(t, "=+-@", AsText(text)[:1])
		var file bytes.Buffer
		require.NoError(t, csv.NewWriter(&file).WriteAll([][]string{{"name", "units"}, {AsText(text), "1"}}))
		s, err := fruit.Read(&file)
		require.NoError(t, err)
		require.Equal(t, text, s.Rows[0].Text("name"))
	})
}

func TestOnlyAHarmlessRemarkIsDropped(t *testing.T) {
	t.Parallel()
	for _, remark := range []string{"(units)", "[Optional]", "(required)*", "(YYYY-MM-DD)", "(dd.mm.yyyy hh:mm)"} {
		assert.Equal(t, "unit_count", fruit.columnOf("Units "+remark), remark)
	}
	for _, remark := range []string{"(hashed)", "(ID)", "(last month)", "(%)", "%", "(USD)", "(€)", "(MM)", "(USD) (optional)"} {
		assert.Empty(t, fruit.columnOf("Units "+remark), remark)
	}
}
