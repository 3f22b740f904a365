package table_test

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/headroom/headroom/internal/sheet/table"
)

type charge struct{ name, amount string }

var columns = []table.Column[charge]{
	{Name: "name", Cell: func(c *charge) table.Cell { return table.Text(c.name) }},
	{Name: "amount", Cell: func(c *charge) table.Cell { return table.Decimal(c.amount) }},
	{Name: "at", Cell: func(*charge) table.Cell {
		return table.Time(time.Date(2027, time.March, 1, 0, 0, 0, 0, time.FixedZone("", 3600)))
	}},
}

func write(t *testing.T, format table.Format) *bytes.Buffer {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, format.Write(&file, table.Of("Summary", columns, nil), table.Of("Lines", columns, []charge{
		{"=1+1", "-1234.50"}, {`007, "Ä" <b>`, "123456789012345.67"}, {"", ""},
	})))
	return &file
}

func TestCSVHoldsTheLastTable(t *testing.T) {
	t.Parallel()
	assert.Equal(t, `name,amount,at
'=1+1,-1234.50,2027-03-01T00:00:00+01:00
"007, ""Ä"" <b>",123456789012345.67,2027-03-01T00:00:00+01:00
,,2027-03-01T00:00:00+01:00
`, write(t, table.CSV).String())
}

func TestWorkbookHasRealNumbersAndDatesAndNoFormula(t *testing.T) {
	t.Parallel()
	book, err := excelize.OpenReader(write(t, table.XLSX))
	require.NoError(t, err)
	assert.Equal(t, []string{"Summary", "Lines"}, book.GetSheetList())
	shown, err := book.GetRows("Lines")
	require.NoError(t, err)
	assert.Equal(t, []string{"=1+1", "-1,234.50", "2027-03-01 00:00"}, shown[1])
	stored, err := book.GetRows("Lines", excelize.Options{RawCellValue: true})
	require.NoError(t, err)
	assert.Equal(t, [][]string{{"=1+1", "-1234.5", "46447"}, {`007, "Ä" <b>`, "123456789012345.67", "46447"}, {"", "", "46447"}}, stored[1:])
	for cell, want := range map[string]excelize.CellType{
		"A2": excelize.CellTypeInlineString, "B2": excelize.CellTypeUnset, "C2": excelize.CellTypeUnset, "B3": excelize.CellTypeInlineString,
	} {
		got, err := book.GetCellType("Lines", cell)
		require.NoError(t, err)
		assert.Equal(t, want, got, cell)
	}
}

func TestAFailureBeforeTheFirstRowWritesNothing(t *testing.T) {
	t.Parallel()
	failure := errors.New("no database")
	for _, format := range table.Formats() {
		var file bytes.Buffer
		rows := table.Pages(func() ([]charge, bool, error) { return nil, false, failure })
		require.ErrorIs(t, format.Write(&file, table.Stream("Lines", columns, rows)), failure)
		assert.Zero(t, file.Len(), format)
	}
}
