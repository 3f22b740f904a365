package gateway

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/headroom/headroom/internal/fault"
)

// object reads a flat JSON object of strings and integers, and allocates only
// for a string with escapes. It is stricter than encoding/json: a name must be
// known, spelled exactly and given once. A null counts as absent. Its errors
// never quote a value.
//
// After each true from next, call text or integer once; after false, look at err.
type object struct {
	rest string
	// fields are the known names.
	fields []string
	// name is the member whose value comes next.
	name string
	// seen has a bit for each of fields.
	seen uint
	err  error
}

func (o *object) next() bool {
	for o.err == nil {
		first := o.seen == 0
		if first && !o.take("{") {
			return o.fail(errNotJSON)
		}
		if o.take("}") {
			if o.skipSpace(); o.rest != "" {
				return o.fail(errNotJSON)
			}
			return false
		}
		if (!first && !o.take(",")) || !o.take(`"`) {
			return o.fail(errNotJSON)
		}
		if o.name = o.unquote(); !o.take(":") {
			return o.fail(errNotJSON)
		}
		i := slices.Index(o.fields, o.name)
		if i < 0 {
			return o.invalid("is not a known field; the fields are " + strings.Join(o.fields, ", "))
		}
		if o.seen&(1<<i) != 0 {
			return o.invalid("is given twice")
		}
		o.seen |= 1 << i
		if !o.take("null") {
			return true
		}
	}
	return false
}

func (o *object) text() string {
	if !o.take(`"`) {
		o.invalid("must be a string")
		return ""
	}
	return o.unquote()
}

func (o *object) integer() int64 {
	end := strings.IndexAny(o.rest, ",} \t\r\n")
	if end < 0 {
		end = len(o.rest)
	}
	literal := o.rest[:end]
	n, err := strconv.ParseInt(literal, 10, 64)
	digits := strings.TrimPrefix(literal, "-")
	if err != nil || literal[0] == '+' || (len(digits) > 1 && digits[0] == '0') {
		o.invalid("must be a whole number of at most 13 digits, with no quotes, fraction or exponent")
		return 0
	}
	o.rest = o.rest[end:]
	return n
}

// unquote reads a string whose opening quote was taken.
func (o *object) unquote() string {
	escaped := false
	for i := 0; i < len(o.rest) && o.rest[i] >= ' '; i++ {
		if o.rest[i] == '\\' {
			escaped = true
			i++
		} else if o.rest[i] == '"' {
			raw := o.rest[:i]
			o.rest = o.rest[i+1:]
			if !utf8.ValidString(raw) {
				break
			}
			if !escaped {
				return raw
			}
			var decoded string
			if json.Unmarshal([]byte(`"`+raw+`"`), &decoded) != nil {
				break
			}
			return decoded
		}
	}
	o.fail(errNotJSON)
	return ""
}

// take skips white space, and then token if it comes next.
func (o *object) take(token string) (found bool) {
	o.skipSpace()
	o.rest, found = strings.CutPrefix(o.rest, token)
	return found
}

func (o *object) skipSpace() {
	for o.rest != "" && (o.rest[0] == ' ' || o.rest[0] == '\n' || o.rest[0] == '\t' || o.rest[0] == '\r') {
		o.rest = o.rest[1:]
	}
}

func (o *object) invalid(message string) bool {
	const longestName = 40
	name := strings.ToValidUTF8(o.name[:min(len(o.name), longestName)], "")
	return o.fail(fault.On(fault.Invalid, name, "%s", message))
}

// fail keeps the first error, and returns false.
func (o *object) fail(err error) bool {
	if o.err == nil {
		o.err = err
	}
	return false
}
