package api

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/validation"

	"github.com/headroom/headroom/internal/fault"
)

// maxFieldName bounds how much of an unknown field's name is repeated.
const maxFieldName = 100

// wording puts huma's messages as the feature packages would.
var wording = map[string]string{
	validation.MsgUnexpectedProperty:      "is not a known field",
	validation.MsgExpectedInteger:         "must be a whole number",
	validation.MsgExpectedBoolean:         "must be true or false",
	validation.MsgExpectedNumber:          "must be a number",
	validation.MsgExpectedString:          "must be a string, in quotes",
	validation.MsgExpectedArray:           "must be a list",
	validation.MsgExpectedObject:          "must be an object",
	validation.MsgExpectedRFC3339DateTime: timeAdvice,
	validation.MsgExpectedBase64String:    "must be in base64",

	fmt.Sprintf(validation.MsgExpectedMaximumNumber, float64(maxInteger)):  "is too large",
	fmt.Sprintf(validation.MsgExpectedMinimumNumber, float64(-maxInteger)): "is too small",
	fmt.Sprintf(validation.MsgExpectedMatchPattern, idPattern):             "must be an id",

	"unknown query parameter": "is not a known parameter",
	"invalid integer":         "must be a whole number",
	"invalid boolean":         "must be true or false",
}

// humaProblem gives what huma finds wrong with a request the shape of any other
// error. Huma attaches the offending value, or the whole body; that may hold a
// secret, and is left out.
func humaProblem(status int, message string, errs ...error) huma.StatusError {
	var fields fault.Fields
	for _, err := range errs {
		if known, ok := errors.AsType[*problem](err); ok {
			return known
		}
		if detail, ok := errors.AsType[*huma.ErrorDetail](err); ok {
			fields = append(fields, fieldOf(detail))
		}
	}
	if message == "request body is required" {
		return newProblem(fault.On(malformed, "body", "is required"))
	}
	if len(fields) == 0 {
		return newProblem(fault.New(fault.Code(status), "%s", message))
	}
	// Unknown fields are found in no particular order.
	slices.SortStableFunc(fields, func(a, b fault.Field) int { return cmp.Compare(a.Name, b.Name) })
	return newProblem(fields.Err())
}

func fieldOf(detail *huma.ErrorDetail) fault.Field {
	// The prefix is what huma puts before the error of a parameter's own UnmarshalText.
	location, message := detail.Location, cmp.Or(wording[detail.Message], strings.TrimPrefix(detail.Message, "invalid value: "))
	var missing string
	if _, err := fmt.Sscanf(detail.Message, validation.MsgExpectedRequiredProperty, &missing); err == nil {
		location, message = location+"."+missing, "is required"
	}
	// A location is "body", or starts with "body.", "query." or "path.".
	_, name, _ := strings.Cut(location, ".")
	return fault.Field{Name: fmt.Sprintf("%.*s", maxFieldName, cmp.Or(name, location)), Message: message}
}
