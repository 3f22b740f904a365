package views

import (
	"net/url"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/fault"
)

// OnceField names the hidden input that identifies one showing of a form, so
// that sending it twice acts once.
const OnceField = "once"

// OpenedField names the hidden input that holds, encoded as a query, the values
// that a form was opened with.
const OpenedField = "opened"

// Form is what a form's inputs hold and what is wrong with them. Inputs are
// named by their paths in the JSON API, as faults name them.
type Form struct {
	Values url.Values
	// Errors holds, by input name, a message that reads on from the label.
	Errors map[string]string
	// Problems are the errors that belong to no one input.
	Problems []string
}

// NewForm returns a form with no errors.
func NewForm(values url.Values) *Form { return &Form{Values: values, Errors: map[string]string{}} }

// NewEditForm returns a form that remembers the values it starts with, so that
// saving it can leave alone what somebody else has changed since.
func NewEditForm(values url.Values) *Form {
	values.Set(OpenedField, values.Encode())
	return NewForm(values)
}

// Reject records what is wrong with an input. Its first error stands.
func (f *Form) Reject(name, message string) {
	switch {
	case !f.Values.Has(name):
		f.Problems = append(f.Problems, name+" "+message)
	case f.Errors[name] == "":
		f.Errors[name] = message
	}
}

// Fail puts each part of a failure by its input, or else above the form.
func (f *Form) Fail(failure *fault.Error) {
	if len(failure.Fields) == 0 {
		f.Problems = append(f.Problems, failure.Message)
	}
	for _, field := range failure.Fields {
		f.Reject(field.Name, field.Message)
	}
}

// Failed reports whether anything is wrong.
func (f *Form) Failed() bool { return len(f.Errors)+len(f.Problems) > 0 }

// reworded puts a form's words in place of the JSON API's in a message.
var reworded = strings.NewReplacer(
	"extra_units", "extra units", "burst_tokens", "a burst size", "starts_at", "the start",
	"overage_per_unit", "a price per unit", "be null", "be empty",
	"limits[0]", "limit 1", "limits[1]", "limit 2", "limits[2]", "limit 3",
).Replace

// input describes one labelled control.
type input struct {
	Name, Label, Hint, Placeholder string
	// Type is the HTML input type; empty is text.
	Type string
	// Mode is the inputmode, which picks a phone's keyboard.
	Mode         string
	Autocomplete string
	// List is the id of a datalist of suggestions.
	List string
}

type option struct{ Value, Label string }

func (in input) id() string {
	return "f-" + strings.NewReplacer("[", "-", "]", "", ".", "-").Replace(in.Name)
}

func (in input) describedBy(f *Form) string {
	var ids []string
	if f.Errors[in.Name] != "" {
		ids = append(ids, in.id()+"-error")
	}
	if in.Hint != "" {
		ids = append(ids, in.id()+"-hint")
	}
	return strings.Join(ids, " ")
}

// timeInput asks for a time on the account's clocks.
func timeInput(name, label string, zone *time.Location, whenEmpty string) input {
	return input{Name: name, Label: label, Type: "datetime-local", Hint: place(zone) + " time. " + whenEmpty}
}

var slugInput = input{Name: "slug", Label: "Slug", Hint: "Its lasting name in addresses and the API. Empty makes one from the name."}
