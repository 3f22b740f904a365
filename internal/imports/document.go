package imports

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// maxValues bounds the memory of a parsed document, which its size in bytes
	// does not. Both parsers also stop at 10,000 levels of nesting.
	maxValues = 2_000_000
	// maxMembers bounds what YAML's merge keys can multiply.
	maxMembers = 1_000_000
)

// document is a JSON or YAML tree that is looked into only where needed. So a
// sloppy schema is never seen, and aliases are never expanded.
type document struct {
	root    *yaml.Node
	objects map[*yaml.Node]*object
	members int
}

// object is a mapping. Of two members with one name, the last counts.
type object struct {
	names  []string
	values map[string]*yaml.Node
}

func parseDocument(data []byte) (*document, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, invalid("is not UTF-8 text")
	}
	trimmed := bytes.TrimSpace(data)
	if len(trimmed) == 0 {
		return nil, invalid("is empty")
	}
	// Nearly every value follows one of these, so counting them needs no parser.
	values := 0
	for _, mark := range []string{"\n", ",", "[", "{", "- ", "? "} {
		values += bytes.Count(data, []byte(mark))
	}
	if values > maxValues {
		return nil, invalid("has more than %d lines and values; leave out its schemas and examples", maxValues)
	}
	parse := parseYAML
	if trimmed[0] == '{' {
		// JSON has escapes, such as surrogate pairs, that the YAML parser refuses.
		parse = parseJSON
	}
	root, err := parse(data)
	return &document{root: root, objects: map[*yaml.Node]*object{}}, err
}

func parseYAML(data []byte) (*yaml.Node, error) {
	var file yaml.Node
	if err := yaml.Unmarshal(data, &file); err != nil {
		return nil, invalid("is neither JSON nor valid YAML: %.200s", strings.TrimPrefix(err.Error(), "yaml: "))
	}
	if len(file.Content) == 0 {
		return nil, invalid("is empty")
	}
	return file.Content[0], nil
}

func parseJSON(data []byte) (*yaml.Node, error) {
	if err, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, &struct{}{})); ok {
		return nil, invalid("is not valid JSON: line %d: %v", 1+bytes.Count(data[:err.Offset], []byte("\n")), err)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return readJSON(decoder)
}

func readJSON(decoder *json.Decoder) (*yaml.Node, error) {
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	n := &yaml.Node{Kind: yaml.SequenceNode}
	switch token {
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: nullTag}, nil
	case json.Delim('{'):
		n.Kind = yaml.MappingNode
	case json.Delim('['):
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(token)}, nil
	}
	for decoder.More() {
		child, err := readJSON(decoder)
		if err != nil {
			return nil, err
		}
		n.Content = append(n.Content, child)
	}
	_, err = decoder.Token()
	return n, err
}

const (
	nullTag  = "!!null"
	mergeTag = "!!merge"
)

// follow returns the node that n stands for, or nil for null.
func follow(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	if n == nil || n.Tag == nullTag {
		return nil
	}
	return n
}

// text returns a scalar as it was written, and "" for anything else.
func text(n *yaml.Node) string {
	if n = follow(n); n == nil {
		return ""
	}
	return strings.TrimSpace(n.Value)
}

func is(n *yaml.Node, kind yaml.Kind) bool { return n != nil && n.Kind == kind }

// object returns the members of n, which are none unless it is a mapping.
func (d *document) object(n *yaml.Node) *object {
	if !is(n, yaml.MappingNode) {
		return &object{}
	}
	if o, ok := d.objects[n]; ok {
		return o
	}
	// Noted before it is filled, which ends a mapping that merges itself.
	o := &object{values: map[string]*yaml.Node{}}
	d.objects[n] = o
	var merged []*yaml.Node
	for i := 0; i+1 < len(n.Content); i += 2 {
		switch name, value := n.Content[i], follow(n.Content[i+1]); {
		case name.Tag != mergeTag:
			o.set(text(name), value)
		case is(value, yaml.SequenceNode):
			if d.spend(len(value.Content)) {
				merged = append(merged, value.Content...)
			}
		default:
			merged = append(merged, value)
		}
	}
	for _, source := range merged {
		from := d.object(follow(source))
		if !d.spend(len(from.names)) {
			break
		}
		for _, name := range from.names {
			if _, own := o.values[name]; !own {
				o.set(name, from.values[name])
			}
		}
	}
	return o
}

// spend counts members that an alias or a reference brings in, and reports
// whether they are within the limit.
func (d *document) spend(members int) bool {
	d.members += members
	return d.members <= maxMembers
}

// err reports whether the limit cut any reading short.
func (d *document) err() error {
	if d.members > maxMembers {
		return invalid("repeats more than %d members through aliases or references", maxMembers)
	}
	return nil
}

func (o *object) set(name string, value *yaml.Node) {
	if _, ok := o.values[name]; !ok {
		o.names = append(o.names, name)
	}
	o.values[name] = value
}
