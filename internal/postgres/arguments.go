package postgres

import "strings"

var likeEscapes = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// Containing returns the LIKE pattern of whatever holds the text, taken literally.
func Containing(text string) string { return "%" + likeEscapes.Replace(text) + "%" }

// NullIfZero returns the argument that is NULL for a zero value.
func NullIfZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
