package tool

import (
	"fmt"
	"reflect"
	"strings"
)

// A shape is what reflection found in a Go type, in JSON's terms.
type shape struct {
	kind   string     // the JSON Schema type
	items  *shape     // of an array, or the values of a map
	fields []Argument // of a struct
}

// An Argument describes one field of a tool's struct, for documentation. Its strings are the field's tags.
type Argument struct {
	Name, Doc         string
	Required          bool
	Enum              []string
	Min, Max, Default string

	shape *shape
	index []int
	key   string // the name as it is matched
}

// Summary describes the argument to a person: its type, its limits and its doc.
func (a Argument) Summary() string {
	facts := []string{a.shape.String()}
	if a.Enum != nil {
		facts[0] = strings.Join(a.Enum, " or ")
	}
	if a.Required {
		facts = append(facts, "required")
	}
	for _, fact := range [][2]string{{"at least ", a.Min}, {"at most ", a.Max}, {"default ", a.Default}} {
		if fact[1] != "" && !strings.Contains(strings.ToLower(a.Doc), fact[0]+fact[1]) { // a doc may repeat it, for hosts that drop keywords
			facts = append(facts, fact[0]+fact[1])
		}
	}
	return strings.TrimSuffix(strings.Join(facts, ", ")+". "+a.Doc, ". ")
}

func (s *shape) String() string {
	if s.items != nil {
		return s.kind + " of " + s.items.String()
	}
	if s.fields == nil {
		return s.kind
	}
	var names []string
	for _, field := range s.fields {
		names = append(names, field.Name)
	}
	return "{" + strings.Join(names, ", ") + "}"
}

func shapeOf(t reflect.Type) *shape {
	if t == reflect.TypeFor[TextOrJSON]() {
		return &shape{kind: "string"}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return shapeOf(t.Elem())
	case reflect.String:
		return &shape{kind: "string"}
	case reflect.Bool:
		return &shape{kind: "boolean"}
	case reflect.Int, reflect.Int64:
		return &shape{kind: "integer"}
	case reflect.Float64:
		return &shape{kind: "number"}
	case reflect.Slice:
		return &shape{kind: "array", items: shapeOf(t.Elem())}
	case reflect.Map:
		return &shape{kind: "object", items: shapeOf(t.Elem())}
	case reflect.Struct:
		return &shape{kind: "object", fields: fieldsOf(t)}
	}
	// An open type would become the schema "true", for which some hosts drop the whole server.
	panic(fmt.Sprintf("tool: %s has no strict JSON schema", t))
}

func fieldsOf(t reflect.Type) []Argument {
	var fields []Argument
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		argument := Argument{
			Name: name, Doc: field.Tag.Get("doc"), Required: !strings.Contains(options, "omit"),
			Min: field.Tag.Get("min"), Max: field.Tag.Get("max"), Default: field.Tag.Get("default"),
			shape: shapeOf(field.Type), index: field.Index, key: MatchKey(name),
		}
		if enum := field.Tag.Get("enum"); enum != "" {
			argument.Enum = strings.Split(enum, ",")
		}
		fields = append(fields, argument)
	}
	return fields
}
