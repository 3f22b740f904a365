package imports

import (
	"context"
	"io"
	"strconv"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/sheet"
	"github.com/headroom/headroom/internal/sheet/table"
)

var endpointFormat = sheet.Format{
	MaxBytes: MaxBytes, MaxRows: endpoints.MaxEndpoints,
	Columns: []sheet.Column{
		{Name: "method", Also: []string{"http method", "verb", "http verb"}, Required: true},
		{Name: "path", Also: []string{"endpoint", "route", "url", "uri", "template", "path template"}, Required: true},
		{Name: "cost", Also: []string{"costs", "units", "cost in units", "cost units", "unit cost", "weight", "credits"}},
		{Name: "public", Also: []string{"is public"}},
	},
}

// ReadCSV reads endpoints with their costs. Importing them adds those that are
// missing and changes the others.
func (s *Service) ReadCSV(actor access.Actor, upload io.Reader) (File, error) {
	if err := actor.Require(access.Administer); err != nil {
		return File{}, err
	}
	read, err := endpointFormat.Read(upload)
	if err != nil {
		return File{}, err
	}
	file, rows := File{Ignored: read.Ignored}, map[string]int{}
	for _, row := range read.Rows {
		setting := endpoints.Setting{
			Route:  endpoints.Route{Method: row.Text("method"), Path: row.Text("path")},
			Update: endpoints.Update{Cost: row.Whole("cost"), Public: row.Bool("public")},
		}
		var fields fault.Fields
		if shape, err := setting.Shape(); err != nil {
			fields = fault.From(err).Fields
		} else if first, twice := rows[shape]; twice {
			fields.Add("path", "is the same rule as in row %d: parameter names, letter case and slashes make no difference", first)
		} else {
			rows[shape] = row.Number
		}
		if setting.Cost != nil {
			fields.Units("cost", *setting.Cost)
		}
		for _, field := range fields {
			row.Reject(field.Name, "%s", field.Message)
		}
		file.Settings = append(file.Settings, setting)
	}
	return file, read.Problems.Err()
}

var exportColumns = []table.Column[endpoints.Endpoint]{
	{Name: "method", Cell: func(e *endpoints.Endpoint) table.Cell { return table.Text(e.Method) }},
	{Name: "path", Cell: func(e *endpoints.Endpoint) table.Cell { return table.Text(e.Path) }},
	{Name: "cost", Cell: func(e *endpoints.Endpoint) table.Cell { return table.Int(e.Cost) }},
	{Name: "public", Cell: func(e *endpoints.Endpoint) table.Cell { return table.Text(strconv.FormatBool(e.Public)) }},
}

// WriteCSV writes, by path, the endpoints that match a search, as a file that
// imports back unchanged. All staff may.
func (s *Service) WriteCSV(ctx context.Context, actor access.Actor, search string, w io.Writer) error {
	catalog, err := s.endpoints.List(ctx, actor)
	if err != nil {
		return err
	}
	return table.CSV.Write(w, table.Of("Endpoints", exportColumns, catalog.Matching(search)))
}
