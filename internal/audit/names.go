package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/headroom/headroom/internal/audit/store"
)

// reference is a record that an entry holds the id of.
type reference struct {
	kind string
	id   int64
}

// kinds says what each field that holds an id refers to. A grant has no name,
// and the entry that holds its id describes it.
var kinds = map[string]string{
	"user_id": "user", "author_id": "user", "manager_id": "user", "owner_id": "user", "answered_by": "user", "referred_by": "user",
	"key_id": "key", "token_id": "token", "grant_id": "",
}

func referenceTo(kind, value string) reference {
	id, _ := strconv.ParseInt(value, 10, 64)
	return reference{kind, id}
}

// name looks up, in one query, what the entries' ids are called.
func (s *Service) name(ctx context.Context, entries []Entry) error {
	ids := map[string][]int64{}
	for i := range entries {
		for _, side := range []json.RawMessage{entries[i].Before, entries[i].After} {
			var members map[string]json.RawMessage
			_ = json.Unmarshal(side, &members) // A side that is absent, or is no record, has none.
			for field, kind := range kinds {
				if value, ok := members[field]; ok {
					ids[kind] = append(ids[kind], referenceTo(kind, strings.Trim(string(value), `"`)).id)
				}
			}
		}
	}
	rows, err := store.New(s.store.DB(ctx)).NameList(ctx, store.NameListParams{Users: ids["user"], Keys: ids["key"], Tokens: ids["token"]})
	if err != nil {
		return fmt.Errorf("name what audit entries refer to: %w", err)
	}
	names := make(map[reference]string, len(rows))
	for _, row := range rows {
		names[reference{row.Kind, row.ID}] = row.Name
	}
	for i := range entries {
		entries[i].names = names
	}
	return nil
}

// named returns a change with names in place of ids, or nothing if it is of an id that has none.
func (e Entry) named(c Change) []Change {
	kind, isID := kinds[c.Field]
	if !isID {
		return []Change{c}
	}
	if kind == "" {
		return nil
	}
	for _, side := range []*string{&c.Before, &c.After} {
		if name, ok := e.names[referenceTo(kind, *side)]; ok {
			*side = name
		}
	}
	c.Field = strings.TrimSuffix(c.Field, "_id")
	return []Change{c}
}
