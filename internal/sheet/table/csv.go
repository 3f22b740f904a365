package table

import (
	"bufio"
	"encoding/csv"
	"io"
	"time"

	"github.com/headroom/headroom/internal/sheet"
)

const csvBufferBytes = 64 << 10

func writeCSV(w io.Writer, t Table) error {
	// The header waits in the buffer until there are rows to send.
	out := csv.NewWriter(bufio.NewWriterSize(w, csvBufferBytes))
	if err := out.Write(t.Header); err != nil {
		return err
	}
	record := make([]string, len(t.Header))
	for cells, err := range t.Rows {
		if err != nil {
			return err
		}
		for i := range cells {
			record[i] = cells[i].csv()
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

func (c *Cell) csv() string {
	switch c.kind {
	case text:
		return sheet.AsText(c.text)
	case instant:
		return c.at.Format(time.RFC3339Nano)
	default:
		return c.text
	}
}
