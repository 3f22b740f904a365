package table

import (
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/xuri/excelize/v2"

	"github.com/headroom/headroom/internal/fault"
)

const (
	// MaxWorkbookRows is the most rows of one sheet, below its header.
	MaxWorkbookRows = 1_000_000
	// exactDigits is how many digits a spreadsheet keeps of a number.
	exactDigits = 15
	columnWidth = 18
)

// ErrTooManyRows refuses a table that no sheet has room for.
var ErrTooManyRows = fault.New(fault.TooLarge,
	"A workbook holds at most %s rows. Choose fewer months or accounts, or export CSV.", humanize.Comma(MaxWorkbookRows))

type workbook struct {
	file *excelize.File
	// styles holds the id of each number format that is in use.
	styles map[string]int
}

func writeWorkbook(w io.Writer, tables []Table) (err error) {
	book := workbook{file: excelize.NewFile(), styles: map[string]int{}}
	// Closing removes the temporary files of large sheets.
	defer func() { err = errors.Join(err, book.file.Close()) }()
	if err := book.file.SetSheetName(book.file.GetSheetName(0), tables[0].Name); err != nil {
		return err
	}
	for _, t := range tables {
		if err := book.addSheet(t); err != nil {
			return err
		}
	}
	return book.file.Write(w)
}

func (b workbook) addSheet(t Table) error {
	out, err := b.startSheet(t)
	if err != nil {
		return err
	}
	values, rows := make([]any, len(t.Header)), 0
	for cells, err := range t.Rows {
		if err != nil {
			return err
		}
		if rows++; rows > MaxWorkbookRows {
			return ErrTooManyRows
		}
		for i := range cells {
			if values[i], err = b.cell(&cells[i]); err != nil {
				return err
			}
		}
		if err := out.SetRow("A"+strconv.Itoa(rows+1), values); err != nil {
			return err
		}
	}
	return out.Flush()
}

// startSheet writes a header that stays in view.
func (b workbook) startSheet(t Table) (*excelize.StreamWriter, error) {
	if _, err := b.file.NewSheet(t.Name); err != nil {
		return nil, err
	}
	bold, err := b.file.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	if err != nil {
		return nil, err
	}
	out, err := b.file.NewStreamWriter(t.Name)
	if err != nil {
		return nil, err
	}
	header := make([]any, len(t.Header))
	for i, name := range t.Header {
		header[i] = excelize.Cell{StyleID: bold, Value: name}
	}
	return out, errors.Join(
		out.SetColWidth(1, len(header), columnWidth),
		out.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}),
		out.SetRow("A1", header),
	)
}

// cell keeps as text a number that a spreadsheet would drop digits of. Text has
// the text format, so that it does not become a formula when it is edited either.
func (b workbook) cell(c *Cell) (excelize.Cell, error) {
	whole, decimals, _ := strings.Cut(c.text, ".")
	switch {
	case c.kind == blank:
		return excelize.Cell{}, nil
	case c.kind == instant:
		style, err := b.style("yyyy-mm-dd hh:mm")
		return excelize.Cell{StyleID: style, Value: c.at}, err
	case c.kind == text || len(strings.Trim(whole+decimals, "-0")) > exactDigits:
		style, err := b.style("@")
		return excelize.Cell{StyleID: style, Value: c.text}, err
	default:
		value, parseErr := strconv.ParseFloat(c.text, 64)
		style, err := b.style(strings.TrimSuffix("#,##0."+strings.Repeat("0", len(decimals)), "."))
		return excelize.Cell{StyleID: style, Value: value}, errors.Join(parseErr, err)
	}
}

func (b workbook) style(format string) (id int, err error) {
	id, known := b.styles[format]
	if !known {
		id, err = b.file.NewStyle(&excelize.Style{CustomNumFmt: &format})
		b.styles[format] = id
	}
	return id, err
}
