package audit

import (
	"context"
	"io"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/sheet/table"
)

const exportBatch = 500

var columns = []table.Column[Entry]{
	{Name: "id", Cell: func(e *Entry) table.Cell { return table.Int(e.ID) }},
	{Name: "at", Cell: func(e *Entry) table.Cell { return table.Time(e.At.UTC()) }},
	{Name: "user_id", Cell: func(e *Entry) table.Cell { return table.Optional(e.UserID, table.Int) }},
	{Name: "user_name", Cell: func(e *Entry) table.Cell { return table.Optional(e.UserName, table.Text) }},
	{Name: "token_id", Cell: func(e *Entry) table.Cell { return table.Optional(e.TokenID, table.Int) }},
	{Name: "token_name", Cell: func(e *Entry) table.Cell { return table.Optional(e.TokenName, table.Text) }},
	{Name: "action", Cell: func(e *Entry) table.Cell { return table.Text(e.Action) }},
	{Name: "subject", Cell: func(e *Entry) table.Cell { return table.Text(e.Subject) }},
	{Name: "account", Cell: func(e *Entry) table.Cell { return table.Optional(e.Account, table.Text) }},
	{Name: "before", Cell: func(e *Entry) table.Cell { return table.Text(string(e.Before)) }},
	{Name: "after", Cell: func(e *Entry) table.Cell { return table.Text(string(e.After)) }},
}

// WriteCSV streams every entry that the filter keeps, with the API's field names
// as its header. If the actor or the filter is refused, nothing has been written.
func (s *Service) WriteCSV(ctx context.Context, actor access.Actor, filter Filter, w io.Writer) error {
	filter.Brief, filter.After, filter.Limit = false, 0, exportBatch
	return table.CSV.Write(w, table.Stream("Audit log", columns, table.Pages(func() ([]Entry, bool, error) {
		entries, err := s.List(ctx, actor, filter)
		if len(entries) > 0 {
			filter.After = entries[len(entries)-1].ID
		}
		return entries, len(entries) == exportBatch, err
	})))
}
