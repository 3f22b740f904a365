// Package endpoints holds what each route of the API costs, and finds the
// rules that a request may fall under.
//
// Backends disagree about what a path means: one resolves "..", another routes
// on it as it stands. Headroom cannot know which kind it guards, so
// [Table.Match] returns the winning rule under every reading, and the caller
// charges the dearest.
package endpoints

import (
	"context"
	"fmt"

	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/endpoints/store"
)

// MaxEndpoints is the most rules that may be in force.
const MaxEndpoints = 20_000

// OtherName is what calls that match no rule are reported as. Their id is 0.
const OtherName = "other"

// Endpoint is a rule: a method and a path template, with a cost in units.
type Endpoint struct {
	ID     int64  `json:"id,string"`
	Method string `json:"method"`
	Path   string `json:"path"`
	Cost   int64  `json:"cost"`
	// Public calls need no key and spend nothing.
	Public bool `json:"public"`
}

// Name returns the endpoint as people know it, such as "GET /orders/{id}".
func (e *Endpoint) Name() string {
	if e.Method == "" {
		return OtherName
	}
	return e.Method + " " + e.Path
}

// Catalog is the rules in force, oldest first, and the cost of any other call.
type Catalog struct {
	DefaultCost int64      `json:"default_cost"`
	Endpoints   []Endpoint `json:"endpoints"`
}

// Load reads the rules in force, ready for matching.
func Load(ctx context.Context, db change.DB) (*Table, error) {
	catalog, err := LoadCatalog(ctx, db)
	if err != nil {
		return nil, err
	}
	return NewTable(catalog)
}

// LoadCatalog reads the rules in force.
func LoadCatalog(ctx context.Context, db change.DB) (Catalog, error) {
	rows, err := store.New(db).EndpointList(ctx)
	if err != nil {
		return Catalog{}, fmt.Errorf("list endpoints: %w", err)
	}
	catalog := Catalog{DefaultCost: rows[0].Cost, Endpoints: make([]Endpoint, len(rows)-1)}
	for i, row := range rows[1:] {
		catalog.Endpoints[i] = Endpoint(row)
	}
	return catalog, nil
}

// Names returns the name of each endpoint by id, archived ones and 0 included.
func Names(ctx context.Context, db change.DB, ids []int64) (map[int64]string, error) {
	rows, err := store.New(db).EndpointListByID(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("name endpoints: %w", err)
	}
	names := map[int64]string{0: OtherName}
	for _, row := range rows {
		names[row.ID] = (&Endpoint{Method: row.Method, Path: row.Path}).Name()
	}
	return names, nil
}
