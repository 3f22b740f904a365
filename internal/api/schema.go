package api

import (
	"encoding/json"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/headroom/headroom/internal/keys"
)

const (
	securityScheme = "token"
	// maxInteger is the largest whole number that every JSON parser keeps exact.
	maxInteger = 1<<53 - 1
)

// huma takes these two settings only as globals.
func init() {
	huma.NewError = humaProblem
	huma.ValidateStrictCasing = true
}

// humaConfig leaves out what huma's default adds: a docs page that loads from
// another host, and a $schema link in every body.
func humaConfig() huma.Config {
	registry := huma.NewMapRegistry("#/components/schemas/", schemaName)
	registry.RegisterTypeAlias(reflect.TypeFor[keys.Setting[int64]](), reflect.TypeFor[*int64]())
	registry.RegisterTypeAlias(reflect.TypeFor[keys.Setting[time.Time]](), reflect.TypeFor[*time.Time]())
	return huma.Config{
		OpenAPI: &huma.OpenAPI{
			Info: &huma.Info{
				Title: "Headroom management API", Version: "1",
				Description: "Times are RFC 3339, money is a decimal string, and ids are strings.",
			},
			Servers:  []*huma.Server{{URL: Prefix}},
			Security: []map[string][]string{{securityScheme: {}}},
			Components: &huma.Components{
				Schemas:         registry,
				SecuritySchemes: map[string]*huma.SecurityScheme{securityScheme: {Type: "http", Scheme: "bearer"}},
			},
		},
		Formats:                      huma.DefaultFormats,
		RejectUnknownQueryParameters: true,
	}
}

// schemaName tells apart types that share a name: plans.Input is PlanInput,
// plans.Plan is Plan, and a list of them is PlanList.
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	name := huma.DefaultSchemaNamer(t, hint)
	if t.PkgPath() == reflect.TypeFor[server]().PkgPath() {
		if strings.HasPrefix(t.Name(), "list[") {
			return schemaName(t.Field(0).Type.Elem(), hint) + "List"
		}
		return name
	}
	noun := path.Base(t.PkgPath())
	if noun != "series" && noun != "status" {
		noun = strings.TrimSuffix(noun, "s")
	}
	noun = strings.ToUpper(noun[:1]) + noun[1:]
	return noun + strings.TrimPrefix(name, noun)
}

// refineSchemas says what encoding/json does and huma does not know of: the
// "string" option, and that any pointer takes null. Raw JSON is always a record
// or null. Whole numbers get bounds, so that one too large for Go is reported
// under its field's name.
func refineSchemas(registry huma.Registry) {
	for name, schema := range registry.Map() {
		for _, field := range reflect.VisibleFields(registry.TypeFromRef("#/components/schemas/" + name)) {
			tag := strings.Split(field.Tag.Get("json"), ",")
			property := schema.Properties[tag[0]]
			if property == nil {
				continue
			}
			switch {
			case slices.Contains(tag[1:], "string"):
				property.Type, property.Format, property.Pattern = huma.TypeString, "", idPattern.String()
			case field.Type == reflect.TypeFor[json.RawMessage]():
				property.Type, property.Nullable = huma.TypeObject, true
			case property.Type == huma.TypeInteger && property.Maximum == nil:
				property.Minimum, property.Maximum = new(float64(-maxInteger)), new(float64(maxInteger))
			}
			if field.Type.Kind() == reflect.Pointer && property.Ref == "" {
				property.Nullable = true
			}
			if field.Type.Kind() == reflect.Pointer && property.Ref != "" && len(tag) == 1 {
				property.AnyOf, property.Ref = []*huma.Schema{{Ref: property.Ref}, {Type: "null"}}, ""
			}
			property.PrecomputeMessages()
		}
	}
}
