// Package rawjson works on JSON without building values from it, so that a
// large argument or answer is scanned as few times as possible.
package rawjson

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"sync"
)

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// A Visitor is given a member's name and its value, which is a slice of the JSON being read.
type Visitor func(name string, value jsontext.Value) error

// Members visits each member of a JSON object or array without decoding or
// copying it. An array's members have no names. Text is checked by whoever
// decodes it, so that the error can name the argument.
func Members(container []byte, visit Visitor) error { return NestedMembers(container, visit, "", nil) }

// NestedMembers is [Members], except that the members of the object called inner go to visitInner in the same pass.
func NestedMembers(container []byte, visit Visitor, inner string, visitInner Visitor) error {
	decoder := decoders.Get().(*jsontext.Decoder)
	defer func() {
		decoder.Reset(new(bytes.Buffer)) // lest the pool keep a large message alive
		decoders.Put(decoder)
	}()
	decoder.Reset(bytes.NewBuffer(container), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	err := members(decoder, container, visit, inner, visitInner)
	if err == nil && len(bytes.TrimLeft(container[decoder.InputOffset():], " \t\r\n")) > 0 {
		return errors.New("more follows the JSON value")
	}
	return err
}

func members(decoder *jsontext.Decoder, container []byte, visit Visitor, inner string, visitInner Visitor) error {
	opening, err := decoder.ReadToken()
	if err != nil {
		return err
	}
	isObject := opening.Kind() == '{'
	if !isObject && opening.Kind() != '[' {
		return errors.New("expected an object or an array")
	}
	for next := decoder.PeekKind(); next != '}' && next != ']'; next = decoder.PeekKind() {
		var name string
		if isObject {
			token, err := decoder.ReadToken()
			if err != nil {
				return err
			}
			name = token.String()
		}
		var value jsontext.Value
		if visitInner != nil && name == inner && decoder.PeekKind() == '{' {
			err = members(decoder, container, visitInner, "", nil)
		} else if value, err = decoder.ReadValue(); err == nil {
			end := int(decoder.InputOffset())
			err = visit(name, container[end-len(value):end])
		}
		if err != nil {
			return err
		}
	}
	_, err = decoder.ReadToken()
	return err
}
