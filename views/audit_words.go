package views

import (
	"strconv"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/audit"
)

// pastTenses holds the verbs of actions that do not just add "d" or "ed".
var pastTenses = map[string]string{
	"cancel": "cancelled", "deny": "denied", "set": "set", "withdraw": "withdrawn", "put": "saved", "update": "changed",
	"link": "given a password link", "set_password": "set a password", "set_default_cost": "given a default cost",
	"default": "default set", "import_csv": "imported from CSV", "bind_sso": "bound to single sign-on", "move_in": "moved in",
	"refer": "sent on to the admins", "view": "viewed as a partner", "send": "sent",
}

// actionWords writes an action such as key.rotate as "Key rotated".
func actionWords(action string) string {
	noun, verb, _ := strings.Cut(action, ".")
	past, irregular := pastTenses[verb]
	if !irregular {
		past = verb
		if !strings.Contains(verb, "_") {
			past = strings.TrimSuffix(verb, "e") + "ed"
		}
	}
	return capital(strings.ReplaceAll(noun+" "+past, "_", " "))
}

func authorOfEntry(e audit.Entry) string {
	switch {
	case e.UserName != nil && e.TokenName != nil:
		return *e.UserName + ", with the token “" + *e.TokenName + "”"
	case e.UserName != nil:
		return *e.UserName
	case e.TokenName != nil:
		return "The token “" + *e.TokenName + "”"
	default:
		return "Headroom or its command line"
	}
}

var changedFieldWords = strings.NewReplacer("].", " › ", "[", " › ", "]", "", ".", " › ", "_", " ")

// changedField writes a path as words. What is in brackets is a user's text, and stays.
func changedField(path string) string {
	start, end := strings.Index(path, "["), strings.LastIndex(path, "]")
	if start < 0 || end < start {
		return changedFieldWords.Replace(path)
	}
	return changedFieldWords.Replace(path[:start+1]) + path[start+1:end] + changedFieldWords.Replace(path[end:])
}

// changedValue writes times, switches and amounts as the other pages do.
func changedValue(field, value string, zone *time.Location) string {
	if t, err := time.Parse(time.RFC3339, value); err == nil {
		return When(t, zone)
	}
	isLabel := strings.HasSuffix(field, "id") || strings.HasSuffix(field, "_by") || field == "key" || strings.HasSuffix(field, "name") || field == "slug" || field == "reason" || field == "prefix"
	switch n, err := strconv.ParseInt(value, 10, 64); {
	case isLabel:
		return value
	case err == nil:
		return Number(n)
	case value == "true":
		return "yes"
	case value == "false":
		return "no"
	default:
		return value
	}
}
