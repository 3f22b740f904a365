package endpoints

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/fault"
)

// Matches reports whether the endpoint's name holds every word of the search.
func (e *Endpoint) Matches(search string) bool {
	name := strings.ToLower(e.Name())
	for word := range strings.FieldsSeq(strings.ToLower(search)) {
		if !strings.Contains(name, word) {
			return false
		}
	}
	return true
}

// Matching returns, by path, the endpoints whose name holds every word of the search.
func (c Catalog) Matching(search string) []Endpoint {
	found := []Endpoint{}
	for _, e := range c.Endpoints {
		if e.Matches(search) {
			found = append(found, e)
		}
	}
	slices.SortFunc(found, func(a, b Endpoint) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Method, b.Method))
	})
	return found
}

// Selection names endpoints, by id, by a search, or all of them.
type Selection struct {
	IDs    []string `json:"ids,omitempty"`
	Search *string  `json:"search,omitempty" doc:"In place of ids: the endpoints whose method and path hold every word. It may be blank only with all."`
	All    bool     `json:"all,omitempty" doc:"In place of ids: every endpoint, or with search every one that it finds."`
}

// Select returns the selected endpoints by path.
func (c Catalog) Select(s Selection) ([]Endpoint, error) {
	if (len(s.IDs) == 0) == (s.Search == nil && !s.All) {
		return nil, fault.On(fault.Invalid, "ids", "is required unless search or all is given, and cannot go with them")
	}
	if len(s.IDs) == 0 {
		search := strings.TrimSpace(valueOr(s.Search, ""))
		if search == "" && !s.All {
			return nil, fault.On(fault.Invalid, "search", "is blank; to change every endpoint, set all to true")
		}
		return c.Matching(search), nil
	}
	wanted := map[string]bool{}
	for _, id := range s.IDs {
		wanted[id] = true
	}
	found := slices.DeleteFunc(c.Matching(""), func(e Endpoint) bool { return !wanted[strconv.FormatInt(e.ID, 10)] })
	if len(found) < len(wanted) {
		return nil, fault.On(fault.Invalid, "ids", "must all be of endpoints in force; one may have just been removed")
	}
	return found, nil
}

// BulkUpdate is one change to many rules.
type BulkUpdate struct {
	Selection
	Update
}

// Updated counts the selected rules, and those of them that were not so already.
type Updated struct {
	Selected int `json:"selected"`
	Changed  int `json:"changed"`
}

// UpdateMany changes the cost of the selected rules, or whether they are public.
func (s *Service) UpdateMany(ctx context.Context, actor access.Actor, in BulkUpdate) (Updated, error) {
	var updated Updated
	_, err := s.edit(ctx, actor, "endpoints.update", func(_ context.Context, d *draft) error {
		var fields fault.Fields
		if in.Update == (Update{}) {
			fields.Add("cost", "is required, unless public is set")
		}
		fields.Units("cost", valueOr(in.Cost, 0))
		selected, err := d.before.Select(in.Selection)
		if err := cmp.Or(err, fields.Err()); err != nil {
			return err
		}
		for _, e := range selected {
			d.saveInput(&fields, "", in.applied(Route{e.Method, e.Path}, e))
		}
		updated = Updated{Selected: len(selected), Changed: len(d.replaced)}
		return fields.Err()
	})
	return updated, err
}
