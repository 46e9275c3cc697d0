// Package rawjson works on JSON without building values from it, so that a large
// argument is not copied on its way to a tool. It also holds the options for mcp-go's types.
package rawjson

import (
	"bytes"
	jsonv1 "encoding/json" //nolint:depguard // only this package defines the options
	"encoding/json/jsontext"
	"errors"
	"sync"
)

// MCPOptions is passed to json.Marshal and json.Unmarshal with every value of mcp-go's. Its types are tagged for the rules
// of encoding/json: by the newer ones, an empty capability such as "completions":{} would be dropped from a message.
var MCPOptions = jsonv1.DefaultOptionsV1()

// AppendString appends s as a JSON string. Invalid UTF-8 becomes U+FFFD.
func AppendString(b []byte, s string) []byte {
	b, _ = jsontext.AppendQuote(b, s) // It fails only to report that replacement.
	return b
}

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// Members calls visit for each member of a JSON object or array, and stops at the first error. Each value is a slice
// of container, and an array's members have no names. Invalid UTF-8 and repeated names are left for whoever
// decodes the value, so that the error can name the argument.
func Members(container []byte, visit func(name string, value jsontext.Value) error) error {
	decoder := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(decoder)
	defer decoder.Reset(new(bytes.Buffer)) // Otherwise the pool would keep a large message alive.
	decoder.Reset(bytes.NewBuffer(container), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	opening, err := decoder.ReadToken()
	if err != nil {
		return err
	}
	isObject := opening.Kind() == '{'
	if !isObject && opening.Kind() != '[' {
		return errors.New("expected an object or an array")
	}
	for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		var name string
		if isObject {
			token, err := decoder.ReadToken()
			if err != nil {
				return err
			}
			name = token.String()
		}
		value, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		end := int(decoder.InputOffset())
		if err := visit(name, container[end-len(value):end]); err != nil {
			return err
		}
	}
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	if rest := bytes.TrimLeft(container[decoder.InputOffset():], " \t\r\n"); len(rest) > 0 {
		return errors.New("more follows the JSON value")
	}
	return nil
}
