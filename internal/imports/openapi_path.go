package imports

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	variablePattern = regexp.MustCompile(`\{[^{}]*\}`)
	// originPattern also takes a host written without a scheme, and a leading
	// variable that has no default.
	originPattern = regexp.MustCompile(`^([^/]*//[^/]*|(\{[^/]*|localhost|[^/]*:\d+|[^/]+\.[A-Za-z]{2,})(/|$))`)
	greedyPattern = regexp.MustCompile(`^\{[^{}]+[+*]\}$`)
)

// basePath returns the path of the first server, without a trailing slash, or
// inherited if there are no servers.
func (d *document) basePath(servers *yaml.Node, inherited string) (string, error) {
	if servers == nil || is(servers, yaml.SequenceNode) && len(servers.Content) == 0 {
		return inherited, nil
	}
	if !is(servers, yaml.SequenceNode) || !is(follow(servers.Content[0]), yaml.MappingNode) {
		return "", invalid("must have servers as a list of objects, each with a url")
	}
	server := d.object(follow(servers.Content[0]))
	if ref := text(server.values["$ref"]); ref != "" {
		return "", invalid("has a server that is a reference, %.100q; write its url in place", ref)
	}
	variables := d.object(server.values["variables"])
	address := text(server.values["url"])
	size := len(address)
	if size <= maxTextBytes {
		address = variablePattern.ReplaceAllStringFunc(address, func(variable string) string {
			value := d.object(variables.values[strings.Trim(variable, "{}")]).values["default"]
			if size += len(text(value)); value == nil || size > maxTextBytes {
				return variable
			}
			return text(value)
		})
	}
	if size > maxTextBytes {
		return "", invalid("has a server url of more than %d bytes", maxTextBytes)
	}
	address = withoutQuery(address)
	address = address[len(originPattern.FindString(address)):]

	var base strings.Builder
	for segment := range strings.SplitSeq(address, "/") {
		if segment != "" && segment != "." && segment != ".." {
			base.WriteString("/" + segment)
		}
	}
	return base.String(), nil
}

// template turns a path, as real documents write them, into an endpoint's.
func template(path string) string {
	segments := strings.Split(strings.TrimPrefix(withoutQuery(path), "/"), "/")
	for i, s := range segments {
		last := i == len(segments)-1
		switch {
		case last && (s == "*" || s == "**" || greedyPattern.MatchString(s)):
			segments[i] = "*"
		case len(s) > 1 && s[0] == ':':
			segments[i] = "{" + s[1:] + "}"
		case !strings.Contains(s, "{"):
			segments[i] = strings.ReplaceAll(s, "*", "{any}")
		}
	}
	return "/" + strings.Join(segments, "/")
}

// withoutQuery drops what documents add to a path to tell its operations apart.
func withoutQuery(path string) string {
	if end := strings.IndexAny(path, "?#"); end >= 0 {
		// The brace is the start of a URI template's query, as in /find{?q}.
		return strings.TrimSuffix(path[:end], "{")
	}
	return path
}
