package hosts

import (
	"cmp"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/tailscale/hujson"
)

// tomlFormat is Codex's config.toml. Writing a decoded document back would drop
// its comments, so the parser only says where statements are, and the text is spliced.
type tomlFormat struct{}

const tomlSection = "mcp_servers"

var errInline = errors.New("it writes " + tomlSection + " or this entry inline, in braces; rewrite that as a [" + tomlSection + ".NAME] table, or make the change by hand")

func (tomlFormat) entries(text string) (map[string]Entry, error) {
	var document map[string]any
	err := toml.Unmarshal([]byte(text), &document)
	if failure, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := failure.Position()
		return nil, fmt.Errorf("line %d, column %d: %s", line, column, strings.TrimPrefix(err.Error(), "toml: "))
	}
	if err != nil {
		return nil, err
	}
	servers, isTable := document[tomlSection].(map[string]any)
	if !isTable && document[tomlSection] != nil {
		return nil, fmt.Errorf("expected %s to be a table", tomlSection)
	}
	// Each is decoded on its own, so that one malformed entry does not hide the rest.
	entries := map[string]Entry{}
	for name, settings := range servers {
		var entry Entry
		encoded, err := json.Marshal(settings)
		entry.Malformed = cmp.Or(err, json.Unmarshal(encoded, &entry))
		entries[name] = entry
	}
	return entries, nil
}

func (f tomlFormat) set(text, name string, entry Entry) (string, error) {
	var args []string
	for _, arg := range entry.Args {
		args = append(args, tomlString(arg))
	}
	// A key that is missing goes right below the header, so the last one put comes first.
	text = tomlPut(text, name, "args", "["+strings.Join(args, ", ")+"]")
	text = tomlPut(text, name, "command", tomlString(entry.Command))
	if entries, err := f.entries(text); err != nil || entries[name].Malformed == nil && !slices.Equal(entries[name].Words(), entry.Words()) {
		return "", errInline
	}
	return text, nil
}

// tomlPut sets one key of an entry. It replaces the value, or adds a line to the entry's table, or adds the table.
func tomlPut(text, name, key, value string) string {
	newline := lineEnd(text)
	all := statements(text)
	if i := indexOfPath(all, tomlSection, name, key); i >= 0 && !all[i].header {
		return text[:all[i].valueStart] + value + text[all[i].valueEnd:]
	}
	line := key + " = " + value
	if i := indexOfPath(all, tomlSection, name); i >= 0 && all[i].header {
		end := len(strings.TrimRight(text[:all[i].end], "\r\n"))
		return text[:end] + newline + line + text[end:]
	}
	table := "[" + tomlSection + "." + name + "]" + newline + line
	switch {
	case text == "":
		return table + newline
	case strings.HasSuffix(text, "\n"):
		return text + newline + table + newline
	}
	return text + newline + newline + table
}

func (f tomlFormat) remove(text, name string) (string, error) {
	if text != "" && !strings.HasSuffix(text, "\n") {
		removed, err := f.remove(text+lineEnd(text), name)
		return cutLineEnd(removed), err
	}
	for _, s := range slices.Backward(statements(text)) {
		if len(s.path) < 2 || s.path[0] != tomlSection || s.path[1] != name {
			continue
		}
		before, after := text[:s.start], text[s.end:]
		if s.header && (strings.HasSuffix(before, "\n\n") || strings.HasSuffix(before, "\n\r\n")) && (after == "" || after[0] == '\r' || after[0] == '\n') {
			before = cutLineEnd(before) // the blank line that set the table apart
		}
		text = before + after
	}
	entries, err := f.entries(text)
	if _, remains := entries[name]; err != nil || remains {
		return "", errInline
	}
	return text, nil
}

func cutLineEnd(text string) string { return strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r") }

// A statement is a table's header, or a key with its value.
type statement struct {
	path                 []string // from the top of the document
	header               bool
	start, end           int // of its whole lines
	valueStart, valueEnd int
}

// statements lists the statements of a document that is known to parse.
func statements(text string) []statement {
	var parser unstable.Parser
	parser.Reset([]byte(text))
	var all []statement
	var table []string
	for parser.NextExpression() {
		node := parser.Expression()
		s := statement{header: node.Kind != unstable.KeyValue}
		if !s.header {
			s.path = slices.Clone(table)
		}
		var lastKey unstable.Range
		for keys := node.Key(); keys.Next(); {
			s.path = append(s.path, string(keys.Node().Data))
			lastKey = keys.Node().Raw
		}
		s.start = strings.LastIndexByte(text[:lastKey.Offset], '\n') + 1
		s.end = int(lastKey.Offset + lastKey.Length)
		if s.header {
			table = s.path
		} else {
			s.valueStart = len(text) - len(strings.TrimLeft(text[s.end:], " \t="))
			s.valueEnd = int(node.Raw.Offset + node.Raw.Length)
			s.end = s.valueEnd
		}
		_, rest, _ := strings.Cut(text[s.end:], "\n")
		s.end = len(text) - len(rest)
		all = append(all, s)
	}
	return all
}

func indexOfPath(all []statement, path ...string) int {
	return slices.IndexFunc(all, func(s statement) bool { return slices.Equal(s.path, path) })
}

// tomlString relies on JSON's escapes all being TOML's too. Only DEL needs one more.
func tomlString(text string) string {
	return strings.ReplaceAll(string(hujson.String(text)), "\x7f", `\u007f`)
}
