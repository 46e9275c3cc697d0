package tool

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"

	"github.com/mcptrio/mcptrio/pkg/internal/rawjson"
)

// A schema is flat JSON Schema, with none of the keywords that some host rejects or drops.
type schema struct {
	Type                 string         `json:"type"`
	Items                *schema        `json:"items,omitzero"`
	AdditionalProperties *schema        `json:"additionalProperties,omitzero"`
	Properties           *properties    `json:"properties,omitzero"`
	Required             []string       `json:"required,omitzero"`
	Enum                 []string       `json:"enum,omitzero"`
	Minimum              jsontext.Value `json:"minimum,omitzero"`
	Maximum              jsontext.Value `json:"maximum,omitzero"`
	MinItems             jsontext.Value `json:"minItems,omitzero"`
	MaxItems             jsontext.Value `json:"maxItems,omitzero"`
	Default              jsontext.Value `json:"default,omitzero"`
	Description          string         `json:"description,omitzero"`
}

// properties are written as an object whose members keep the order of their declaration, which a map would lose.
type properties []Argument

func (p properties) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if err := encoder.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	for _, argument := range p {
		if err := encoder.WriteToken(jsontext.String(argument.Name)); err != nil {
			return err
		}
		if err := json.MarshalEncode(encoder, argument.schema()); err != nil {
			return err
		}
	}
	return encoder.WriteToken(jsontext.EndObject)
}

// encodedSchema panics if a tag holds something other than its type allows, which is a mistake in the program.
func (s *shape) encodedSchema() []byte {
	encoded, err := json.Marshal(s.schema())
	if err != nil {
		panic("tool: a min, max or default tag is not a value of its type: " + err.Error())
	}
	return encoded
}

func (s *shape) schema() *schema {
	described := &schema{Type: cmp.Or(s.kind, "object")}
	switch {
	case s.kind == "array":
		described.Items = s.items.schema()
	case s.items != nil:
		described.AdditionalProperties = s.items.schema()
	case s.kind == "object":
		described.Properties = new(properties(s.fields))
	}
	for _, field := range s.fields {
		if field.Required {
			described.Required = append(described.Required, field.Name)
		}
	}
	return described
}

func (a *Argument) schema() *schema {
	described := a.shape.schema()
	described.Enum, described.Description = a.Enum, a.Doc
	if a.shape.kind == "array" {
		described.MinItems, described.MaxItems = literal(a.Min), literal(a.Max)
	} else {
		described.Minimum, described.Maximum = literal(a.Min), literal(a.Max)
	}
	described.Default = literal(a.Default)
	if a.shape.kind == "string" && a.Default != "" {
		described.Default = rawjson.AppendString(nil, a.Default)
	}
	return described
}

// literal returns a tag's text as JSON, or nil if the tag is absent.
func literal(tag string) jsontext.Value {
	if tag == "" {
		return nil
	}
	return jsontext.Value(tag)
}
