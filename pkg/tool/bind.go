package tool

import (
	"encoding/json/jsontext"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/mcptrio/mcptrio/pkg/internal/rawjson"
)

// TextOrJSON is a text argument in whose place an object or a list may be sent. Its schema is that of a string.
type TextOrJSON struct {
	Text string
	// WasJSON reports that an object or a list was sent. Text is then that value, indented and ending in a newline.
	WasJSON bool
}

// MatchKey returns the form in which argument names are compared, so that dry_run stands for dryRun.
func MatchKey(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", ""))
}

// bindArguments fills a struct from JSON. It accepts what models plainly mean,
// such as "2" for 2, and refuses whatever it would have to guess at or drop.
func (s *shape) bindArguments(arguments []byte, target reflect.Value) error {
	if len(arguments) == 0 || isNull(arguments) {
		arguments = []byte("{}")
	}
	return s.bind(arguments, target, "")
}

// bind fills target from one value. path names the value in errors, as in edits[0].oldText.
func (s *shape) bind(value jsontext.Value, target reflect.Value, path string) error {
	if target.Kind() == reflect.Pointer {
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	kind, text := value.Kind(), []byte(value)
	if kind == '"' {
		unquoted, err := jsontext.AppendUnquote(nil, value)
		if err != nil {
			return fmt.Errorf("'%s' is not valid Unicode text; send UTF-8, with no half of a surrogate pair", path)
		}
		text = unquoted
	}
	isContainer := kind == '{' || kind == '['
	switch {
	case s.kind == "array" || s.kind == "object":
		return s.bindContainer(value, text, target, path)
	case target.Type() == reflect.TypeFor[TextOrJSON]():
		return setTextOrJSON(target, text, isContainer, path)
	case !isContainer && kind != 'n' && setScalar(target, string(text)):
		return nil
	}
	return s.mismatch(value, path)
}

func setTextOrJSON(target reflect.Value, text []byte, isJSON bool, path string) error {
	if isJSON {
		indented, err := jsontext.AppendFormat(nil, text, jsontext.WithIndent("  "), jsontext.PreserveRawStrings(true))
		if err != nil {
			return fmt.Errorf("'%s' is not valid JSON (%w); send it as a string", path, err)
		}
		text = slices.Concat(indented, []byte("\n"))
	}
	target.Set(reflect.ValueOf(TextOrJSON{Text: string(text), WasJSON: isJSON}))
	return nil
}

// setScalar reports whether text is a value of the target's type.
func setScalar(target reflect.Value, text string) bool {
	switch target.Kind() {
	case reflect.String:
		target.SetString(text)
		return true
	case reflect.Bool:
		truth, err := strconv.ParseBool(text)
		target.SetBool(truth)
		return err == nil
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	isExact := err == nil && math.Abs(number) <= 1<<53 // which also rules out NaN
	if target.CanFloat() {
		target.SetFloat(number)
		return isExact
	}
	target.SetInt(int64(number))
	return isExact && number == math.Trunc(number)
}

// bindContainer fills a slice, map or struct. text is the value without its quotes, if it is a string.
func (s *shape) bindContainer(value, text jsontext.Value, target reflect.Value, path string) error {
	opening := jsontext.Kind('{')
	if s.kind == "array" {
		opening = '['
	}
	switch {
	case value.Kind() == opening:
	case value.Kind() == '"' && text.Kind() == opening && text.IsValid(): // JSON inside a string
		value = text
	case opening == '[': // one item for a list of them
		value = slices.Concat([]byte("["), value, []byte("]"))
	default:
		return s.mismatch(value, path)
	}
	if s.items == nil {
		return s.bindStruct(value, target, path)
	}
	if opening == '{' {
		target.Set(reflect.MakeMap(target.Type()))
	}
	return rawjson.Members(value, func(name string, member jsontext.Value) error {
		item := reflect.New(target.Type().Elem()).Elem()
		if opening == '[' {
			name = strconv.Itoa(target.Len())
		}
		if err := s.items.bind(member, item, path+"["+name+"]"); err != nil {
			return err
		}
		if opening == '[' {
			target.Set(reflect.Append(target, item))
		} else {
			target.SetMapIndex(reflect.ValueOf(name), item)
		}
		return nil
	})
}

func (s *shape) bindStruct(object jsontext.Value, target reflect.Value, path string) error {
	if path != "" {
		path += "."
	}
	given := make([]bool, len(s.fields))
	var unknown []string
	err := rawjson.Members(object, func(name string, value jsontext.Value) error {
		key := MatchKey(name)
		i := slices.IndexFunc(s.fields, func(field Argument) bool { return field.key == key })
		switch {
		case isNull(value), i < 0 && isIgnorable(key, value):
			return nil
		case i < 0:
			unknown = append(unknown, name)
			return nil
		case given[i]:
			return fmt.Errorf("'%s' is given twice", path+s.fields[i].Name)
		}
		given[i] = true
		return s.fields[i].set(value, target, path)
	})
	if unknown != nil && err == nil {
		return s.refuseUnknown(path, unknown, given)
	}
	for i := 0; i < len(s.fields) && err == nil; i++ {
		switch field := &s.fields[i]; {
		case given[i]:
		case field.Required:
			err = fmt.Errorf("'%s' is a required property", path+field.Name)
		case field.Default != "":
			err = field.set(rawjson.AppendString(nil, field.Default), target, path)
		}
	}
	return err
}

// set fills the argument's field of a struct, and checks it against the tags.
func (a *Argument) set(value jsontext.Value, parent reflect.Value, path string) error {
	path += a.Name
	target := parent.FieldByIndex(a.index)
	if err := a.shape.bind(value, target, path); err != nil {
		return err
	}
	target = reflect.Indirect(target)
	if a.Enum != nil {
		i := slices.IndexFunc(a.Enum, func(choice string) bool { return strings.EqualFold(choice, target.String()) })
		if i < 0 {
			return fmt.Errorf("'%s' is %s, but must be one of: %s", path, brief(value), strings.Join(a.Enum, ", "))
		}
		target.SetString(a.Enum[i])
	}
	if a.Min == "" && a.Max == "" {
		return nil
	}
	return a.checkBounds(target, path)
}

func (a *Argument) checkBounds(target reflect.Value, path string) error {
	size, subject := 0.0, "'"+path+"'"
	if a.shape.kind == "array" {
		size = float64(target.Len())
		subject = "the length of " + subject
	} else {
		size = target.Convert(reflect.TypeFor[float64]()).Float()
	}
	if lower, err := strconv.ParseFloat(a.Min, 64); err == nil && size < lower {
		return fmt.Errorf("%s is %v, but must be at least %s", subject, size, a.Min)
	}
	if upper, err := strconv.ParseFloat(a.Max, 64); err == nil && size > upper {
		return fmt.Errorf("%s is %v, but must be at most %s", subject, size, a.Max)
	}
	return nil
}

func (s *shape) mismatch(value jsontext.Value, path string) error {
	if path == "" {
		path = "arguments"
	}
	return fmt.Errorf("%s is not of type '%s', which '%s' must be", brief(value), s.kind, path)
}

func isNull(value jsontext.Value) bool { return value.Kind() == 'n' }

// brief shortens a value for an error message.
func brief(value []byte) string {
	if len(value) > 60 {
		return Cut(string(value[:61]), 57) + "..."
	}
	return string(value)
}
