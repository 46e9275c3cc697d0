package hosts

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// jsonFormat is JSON that may have comments and trailing commas.
type jsonFormat struct {
	section      string // the top-level member that holds the entries
	typed        bool   // entries name their transport
	numbersInEnv bool   // a number serves for a variable's value
}

const blank = " \t\r\n"

// A jsonFile is a syntax tree that remembers every space and comment.
type jsonFile struct {
	value   hujson.Value
	root    *hujson.Object
	servers *hujson.Object // nil if the section is missing or null
}

// parse reads a file. It adds a line end, since hujson rejects a last comment that has none; [jsonFile.text] takes that off again.
func (f jsonFormat) parse(text string) (*jsonFile, error) {
	value, err := hujson.Parse([]byte(text + "\n"))
	if err != nil {
		// A file of only space and comments is taken for an empty object.
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += lineEnd(text)
		}
		var emptyErr error
		value, emptyErr = hujson.Parse([]byte(text + "{}" + lineEnd(text) + "\n"))
		if emptyErr != nil {
			return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
		}
	}
	root := asObject(&value)
	if root == nil {
		return nil, fmt.Errorf("%s: expected an object", position(text, value.StartOffset))
	}
	section := member(root, f.section)
	servers := asObject(section)
	if servers == nil && section != nil && section.Value.Kind() != 'n' {
		return nil, fmt.Errorf("%s: expected %q to be an object", position(text, section.StartOffset), f.section)
	}
	return &jsonFile{value, root, servers}, nil
}

func (f *jsonFile) text() string { return strings.TrimSuffix(f.value.String(), "\n") }

func (f jsonFormat) entries(text string) (map[string]Entry, error) {
	file, err := f.parse(text)
	if err != nil || file.servers == nil {
		return nil, err
	}
	entries := map[string]Entry{}
	for _, m := range file.servers.Members {
		m.Value.Minimize()
		if f.numbersInEnv {
			quoteEnv(asObject(&m.Value))
		}
		var entry Entry
		entry.Malformed = json.Unmarshal(m.Value.Pack(), &entry, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		entries[nameOf(m)] = entry
	}
	return entries, nil
}

// quoteEnv turns the numbers in an entry's env into strings.
func quoteEnv(entry *hujson.Object) {
	if entry == nil || member(entry, "env") == nil {
		return
	}
	for value := range member(entry, "env").All() {
		if value.Value.Kind() == '0' {
			value.Value = hujson.String(value.String())
		}
	}
}

func (f jsonFormat) set(text, name string, entry Entry) (string, error) {
	file, err := f.parse(text)
	if err != nil {
		return "", err
	}
	top := objectEditor{object: file.root, newline: lineEnd(text), indent: "  "}
	if len(file.root.Members) > 0 {
		top.indent = cmp.Or(strings.TrimLeft(top.spaceBefore(), "\r\n"), top.indent)
	}
	own := top.enter(f.section).enter(name)
	if f.typed {
		own.put("type", hujson.String("stdio"))
	}
	own.put("command", hujson.String(entry.Command))
	args := new(hujson.Array)
	for i, arg := range entry.Args {
		args.Elements = append(args.Elements, hujson.Value{BeforeExtra: hujson.Extra(" "[:min(i, 1)]), Value: hujson.String(arg)})
	}
	own.put("args", args)
	return file.text(), nil
}

func (f jsonFormat) remove(text, name string) (string, error) {
	file, err := f.parse(text)
	if err != nil {
		return "", err
	}
	for member(file.servers, name) != nil { // a name may occur more than once
		removeMember(file.servers, indexOf(file.servers, name))
	}
	return file.text(), nil
}

// jsonExtensions reports which extensions a text uses.
func jsonExtensions(text string) map[extension]bool {
	used := map[extension]bool{}
	document, err := hujson.Parse([]byte(text + "\n"))
	if err != nil {
		return used
	}
	for value := range document.All() {
		extras := []hujson.Extra{value.BeforeExtra, value.AfterExtra}
		switch v := value.Value.(type) {
		case *hujson.Object:
			extras = append(extras, v.AfterExtra)
			used[trailingComma] = used[trailingComma] || len(v.Members) > 0 && hasComma(v.Members[len(v.Members)-1].Value)
		case *hujson.Array:
			extras = append(extras, v.AfterExtra)
			used[trailingComma] = used[trailingComma] || len(v.Elements) > 0 && hasComma(v.Elements[len(v.Elements)-1])
		}
		used[comment] = used[comment] || !slices.Concat(extras...).IsStandard()
	}
	return used
}

// An objectEditor sets the members of one object, and lays out new ones as the file does.
type objectEditor struct {
	object  *hujson.Object
	newline string // the line end and indentation before the closing brace; "" if the object is on one line
	indent  string // one more level of indentation
}

// spaceBefore returns the space to put before a new member, which is what the last one has.
func (e objectEditor) spaceBefore() string {
	if n := len(e.object.Members); n > 0 {
		_, space := cutLastLine(e.object.Members[n-1].Name.BeforeExtra)
		return space
	}
	if e.newline == "" {
		return ""
	}
	return e.newline + e.indent
}

// enter returns the editor of a member, which it makes an object if it is not one.
func (e objectEditor) enter(name string) objectEditor {
	object := asObject(member(e.object, name))
	if object == nil {
		object = new(hujson.Object)
		e.put(name, object)
	}
	return objectEditor{object, e.spaceBefore(), e.indent}
}

// put replaces a member's value, or adds the member at the end.
func (e objectEditor) put(name string, value hujson.ValueTrimmed) {
	if old := member(e.object, name); old != nil {
		old.Value = value
		return
	}
	// Comments before the closing brace belong to what is there already, so the new member follows them.
	comments, closing := cutLastLine(e.object.AfterExtra)
	space := e.spaceBefore()
	if endsInLineComment(comments) {
		space = cmp.Or(space, closing, "\n")
	}
	added := hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: hujson.Extra(comments + space), Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: value},
	}
	if n := len(e.object.Members); n == 0 {
		closing = cmp.Or(closing, e.newline)
	} else if hasComma(e.object.Members[n-1].Value) {
		added.Value.AfterExtra = hujson.Extra{}
	}
	e.object.Members = append(e.object.Members, added)
	e.object.AfterExtra = hujson.Extra(closing)
}

// removeMember keeps the comments round the member, since they may be about its neighbours.
func removeMember(object *hujson.Object, i int) {
	removed := object.Members[i]
	object.Members = slices.Delete(object.Members, i, i+1)
	next := &object.AfterExtra
	if i < len(object.Members) {
		next = &object.Members[i].Name.BeforeExtra
	} else if i > 0 {
		// The member before is the last now, and has a comma only if the one that went had.
		last := &object.Members[i-1].Value
		if !hasComma(removed.Value) {
			removed.Name.BeforeExtra = slices.Concat(last.AfterExtra, removed.Name.BeforeExtra)
			last.AfterExtra = nil
		} else if last.AfterExtra == nil {
			last.AfterExtra = hujson.Extra{}
		}
	}
	for _, extra := range []hujson.Extra{removed.Value.AfterExtra, removed.Name.BeforeExtra} {
		comments, _ := cutLastLine(extra)
		if endsInLineComment(comments) && !bytes.HasPrefix(bytes.TrimLeft(*next, " \t\r"), []byte("\n")) {
			comments = string(extra)
		}
		*next = append(hujson.Extra(comments), *next...)
	}
	if len(object.Members) == 0 && len(bytes.Trim(object.AfterExtra, blank)) == 0 {
		object.AfterExtra = nil
	}
}

// cutLastLine splits space and comments before their last line end, if only indentation follows that.
func cutLastLine(extra hujson.Extra) (before, space string) {
	text := string(extra)
	i := strings.LastIndexByte(text, '\n')
	if i < 0 || strings.Trim(text[i:], blank) != "" {
		return text, ""
	}
	before = strings.TrimSuffix(text[:i], "\r")
	return before, text[len(before):]
}

func endsInLineComment(comments string) bool {
	return strings.Contains(comments[strings.LastIndexByte(comments, '\n')+1:], "//")
}

// hasComma reports whether a comma follows the last value in an object or array, which hujson marks by an AfterExtra that is not nil.
func hasComma(last hujson.Value) bool { return last.AfterExtra != nil }

// indexOf finds the last member of a name, which is the one that JavaScript reads.
func indexOf(object *hujson.Object, name string) int {
	for i, m := range slices.Backward(object.Members) {
		if nameOf(m) == name {
			return i
		}
	}
	return -1
}

func member(object *hujson.Object, name string) *hujson.Value {
	if i := indexOf(object, name); i >= 0 {
		return &object.Members[i].Value
	}
	return nil
}

func nameOf(m hujson.ObjectMember) string { return m.Name.Value.(hujson.Literal).String() }

func asObject(value *hujson.Value) *hujson.Object {
	if value == nil {
		return nil
	}
	object, _ := value.Value.(*hujson.Object)
	return object
}

func position(text string, offset int) string {
	before := text[:offset]
	return fmt.Sprintf("line %d, column %d", strings.Count(before, "\n")+1, offset-strings.LastIndexByte(before, '\n'))
}
