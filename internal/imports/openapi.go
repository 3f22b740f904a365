package imports

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/headroom/headroom/internal/endpoints"
)

// maxTextBytes bounds a path, a reference or a server's URL before any work is done on it.
const maxTextBytes = 4096

var (
	versionPattern = regexp.MustCompile(`^3(\.[01](\.\d+.*)?)?$`)
	// methods maps a path item's members to the methods that they describe.
	methods = map[string]string{
		"get": "GET", "put": "PUT", "post": "POST", "delete": "DELETE", "options": "OPTIONS",
		"head": "HEAD", "patch": "PATCH", "trace": "TRACE", "x-amazon-apigateway-any-method": "*",
	}
)

// readOpenAPI returns a route for each operation, in the document's order, and
// the base path of its first server.
func readOpenAPI(data []byte) (routes []endpoints.Route, basePath string, err error) {
	d, err := parseDocument(data)
	if err != nil {
		return nil, "", err
	}
	root := d.object(d.root)
	if err := cmp.Or(d.err(), checkVersion(root)); err != nil {
		return nil, "", err
	}
	if basePath, err = d.basePath(root.values["servers"], ""); err != nil {
		return nil, "", err
	}
	paths := d.object(root.values["paths"])
	if ref := text(paths.values["$ref"]); ref != "" {
		return nil, "", errExternal("paths", ref)
	}
	for _, path := range paths.names {
		if strings.HasPrefix(path, "x-") {
			continue
		}
		if routes, err = d.appendRoutes(routes, basePath, path, paths.values[path]); err != nil {
			return nil, "", err
		}
		if len(routes) > endpoints.MaxEndpoints {
			return nil, "", invalid("has more than %d operations", endpoints.MaxEndpoints)
		}
	}
	if len(routes) == 0 {
		return nil, "", cmp.Or(d.err(), invalid("has no operations under paths"))
	}
	return routes, basePath, d.err()
}

func checkVersion(root *object) error {
	version := text(root.values["openapi"])
	switch {
	case versionPattern.MatchString(version):
		return nil
	case version != "":
		return invalid("is OpenAPI %.20q; only 3.0 and 3.1 can be imported", version)
	case root.values["swagger"] != nil:
		return invalid("is Swagger 2; convert it to OpenAPI 3.0 or 3.1 first")
	default:
		return invalid(`is not OpenAPI: it has no "openapi" version at its top level`)
	}
}

func (d *document) appendRoutes(routes []endpoints.Route, basePath, path string, n *yaml.Node) ([]endpoints.Route, error) {
	if len(path) > maxTextBytes {
		return nil, invalid("has a path that is too long: %.100q", path)
	}
	item, err := d.pathItem(path, n)
	if err != nil {
		return nil, err
	}
	if basePath, err = d.basePath(item.values["servers"], basePath); err != nil {
		return nil, err
	}
	for _, name := range item.names {
		method, ok := methods[strings.ToLower(name)]
		if !ok {
			continue
		}
		base, err := d.basePath(d.object(item.values[name]).values["servers"], basePath)
		if err != nil {
			return nil, err
		}
		route := endpoints.Route{Method: method, Path: base + template(path)}
		if strings.ContainsRune(route.Path, utf8.RuneError) {
			return nil, invalid("is not UTF-8 in the path %.100q; save it as UTF-8", route.Path)
		}
		routes = append(routes, route)
	}
	return routes, nil
}

// pathItem returns a path item's members, with those that it refers to.
func (d *document) pathItem(path string, n *yaml.Node) (*object, error) {
	item := &object{values: map[string]*yaml.Node{}}
	seen := map[*yaml.Node]bool{}
	for n != nil {
		if !is(n, yaml.MappingNode) {
			return nil, invalid("must have an object of operations under the path %.100q", path)
		}
		if seen[n] {
			return nil, invalid("has references that go in a circle from the path %.100q", path)
		}
		seen[n] = true
		own := d.object(n)
		if !d.spend(len(own.names)) {
			return nil, d.err()
		}
		for _, name := range own.names {
			if _, ok := item.values[name]; !ok {
				item.set(name, own.values[name])
			}
		}
		ref := text(own.values["$ref"])
		if ref == "" {
			break
		}
		pointer, internal := strings.CutPrefix(ref, "#/")
		if !internal {
			return nil, errExternal(path, ref)
		}
		if n = d.resolve(pointer); n == nil {
			return nil, invalid("has nothing at %.100q, to which the path %.100q refers", ref, path)
		}
	}
	return item, nil
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// resolve follows a JSON pointer through objects, and returns nil if it leads nowhere.
func (d *document) resolve(pointer string) *yaml.Node {
	if len(pointer) > maxTextBytes {
		return nil
	}
	pointer, err := url.PathUnescape(pointer)
	if err != nil {
		return nil
	}
	n := d.root
	for name := range strings.SplitSeq(pointer, "/") {
		n = d.object(n).values[pointerEscapes.Replace(name)]
	}
	return n
}

func errExternal(where, ref string) error {
	return invalid("keeps %.100q in another file, %.100q, and nothing is fetched; bundle it into one file first", where, ref)
}
