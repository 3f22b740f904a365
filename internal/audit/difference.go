package audit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Change is one value that a write altered. A side on which it was not set is empty.
type Change struct {
	// Field is the path to the value, such as limits[burst].limit.
	Field         string
	Before, After string
}

// bookkeeping holds the members that say nothing beyond the entry itself.
var bookkeeping = []string{"id", "account_id", "created_at", "updated_at", "revision"}

// Changes returns the values that differ between before and after, by field.
// Items of a list are matched by name, so that removing one alters no other.
func (e Entry) Changes() []Change {
	before, after := flatten(e.Before), flatten(e.After)
	fields := maps.Clone(before)
	maps.Copy(fields, after)
	var changes []Change
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		was, is := before[field], after[field]
		// A switch that is off is the same as one that is not there.
		if was != is && was+is != "false" {
			changes = append(changes, e.named(Change{Field: field, Before: was, After: is})...)
		}
	}
	return changes
}

// Name returns what the record that was written is called, if it has a name.
func (e Entry) Name() string {
	if e.SubjectName != nil {
		return *e.SubjectName
	}
	var named struct {
		Name string `json:"name"`
	}
	// A side that is absent, or is no such record, leaves the name as it is.
	_ = json.Unmarshal(e.Before, &named)
	_ = json.Unmarshal(e.After, &named)
	return named.Name
}

// leaves holds the plain values of a JSON document by path.
type leaves map[string]string

func flatten(document json.RawMessage) leaves {
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber()
	var value any
	_ = decoder.Decode(&value) // Postgres has checked it; an absent side has no leaves.
	all := leaves{}
	all.add("", value)
	return all
}

func (l leaves) add(path string, value any) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for name, member := range value {
			if !slices.Contains(bookkeeping, name) {
				l.add(strings.TrimPrefix(path+"."+name, "."), member)
			}
		}
	case []any:
		taken := map[string]bool{}
		for i, item := range value {
			name := takeName(item)
			if name == "" || taken[name] {
				name += "#" + strconv.Itoa(i+1)
			}
			taken[name] = true
			l.add(path+"["+name+"]", item)
		}
	default:
		l[path] = fmt.Sprint(value)
	}
}

// takeName returns what tells an item from the others of its list, and takes
// that out of the item.
func takeName(item any) string {
	members, _ := item.(map[string]any)
	var parts []string
	for _, name := range []string{"method", "path", "name", "account"} {
		if part, ok := members[name].(string); ok && len(members) > 1 {
			parts = append(parts, part)
			delete(members, name)
		}
	}
	return strings.Join(parts, " ")
}
