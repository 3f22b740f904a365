package audit

import (
	"context"
	"encoding/csv"
	"io"
	"strconv"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/sheet"
)

const exportBatch = 500

var csvHeader = []string{"id", "at", "user_id", "user_name", "token_id", "token_name", "action", "subject", "account", "before", "after"}

// WriteCSV streams every entry that the filter keeps, with the API's field names
// as its header. If the actor or the filter is refused, nothing has been written.
func (s *Service) WriteCSV(ctx context.Context, actor access.Actor, filter Filter, w io.Writer) error {
	// The header waits in the writer's buffer until there are rows to send.
	out := csv.NewWriter(w)
	if err := out.Write(csvHeader); err != nil {
		return err
	}
	filter.Brief, filter.After, filter.Limit = false, 0, exportBatch
	for {
		entries, err := s.List(ctx, actor, filter)
		if err != nil {
			return err
		}
		records := make([][]string, len(entries))
		for i, e := range entries {
			records[i], filter.After = e.record(), e.ID
		}
		if err := out.WriteAll(records); err != nil || len(entries) < exportBatch {
			return err
		}
	}
}

func (e Entry) record() []string {
	id := func(id *int64) string {
		if id == nil {
			return ""
		}
		return strconv.FormatInt(*id, 10)
	}
	text := func(text *string) string {
		if text == nil {
			return ""
		}
		return sheet.AsText(*text)
	}
	return []string{
		id(&e.ID), e.At.UTC().Format(time.RFC3339Nano), id(e.UserID), text(e.UserName), id(e.TokenID), text(e.TokenName),
		e.Action, text(&e.Subject), text(e.Account), sheet.AsText(string(e.Before)), sheet.AsText(string(e.After)),
	}
}
