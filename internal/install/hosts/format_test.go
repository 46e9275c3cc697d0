package hosts

import (
	"encoding/json/v2"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"github.com/mcptrio/mcptrio/internal/testenv"
)

var (
	plainEntry = Entry{Command: "/bin/x", Args: []string{"a", "b"}}
	jsonFiles  = jsonFormat{section: "mcpServers"}
)

// An editCase is a file before and after plainEntry is set as "x". removed is what is left
// when "x" then goes, if that is not the file before.
type editCase struct{ name, before, after, removed string }

var jsonCases = []editCase{
	{
		name:    "no file",
		after:   "{\n  \"mcpServers\": {\n    \"x\": {\n      \"command\": \"/bin/x\",\n      \"args\": [\"a\", \"b\"]\n    }\n  }\n}\n",
		removed: "{\n  \"mcpServers\": {}\n}\n",
	},
	{
		name:    "only a comment, with no line end",
		before:  "// mine",
		after:   "// mine\n{\n  \"mcpServers\": {\n    \"x\": {\n      \"command\": \"/bin/x\",\n      \"args\": [\"a\", \"b\"]\n    }\n  }\n}\n",
		removed: "// mine\n{\n  \"mcpServers\": {}\n}\n",
	},
	{
		name:   "tabs, CRLF, comments and trailing commas",
		before: "{\r\n\t\"mcpServers\": {\r\n\t\t\"a\": {}, // first\r\n\t\t// \"b\": {},\r\n\t},\r\n}// end",
		after:  "{\r\n\t\"mcpServers\": {\r\n\t\t\"a\": {}, // first\r\n\t\t// \"b\": {},\r\n\t\t\"x\": {\r\n\t\t\t\"command\": \"/bin/x\",\r\n\t\t\t\"args\": [\"a\", \"b\"]\r\n\t\t},\r\n\t},\r\n}// end",
	},
	{
		name:   "a comment where the comma must go",
		before: "{\n \"mcpServers\": {\n  \"a\": 1e400 // last\n }\n}",
		after:  "{\n \"mcpServers\": {\n  \"a\": 1e400, // last\n  \"x\": {\n   \"command\": \"/bin/x\",\n   \"args\": [\"a\", \"b\"]\n  }\n }\n}",
	},
	{
		name:   "one line, with a section of the same name further in",
		before: `{"projects":{"mcpServers":{"x":0}},"mcpServers":{"a":{}}}`,
		after:  `{"projects":{"mcpServers":{"x":0}},"mcpServers":{"a":{},"x": {"command": "/bin/x","args": ["a", "b"]}}}`,
	},
	{
		name:    "a null section",
		before:  `{"mcpServers":null}`,
		after:   `{"mcpServers":{"x": {"command": "/bin/x","args": ["a", "b"]}}}`,
		removed: `{"mcpServers":{}}`,
	},
	{
		name:    "the entry is there, with settings of the user's",
		before:  "{\"mcpServers\": {\n  // mine\n  \"x\": {\"args\": \"old\", /* why */ \"timeout\": 5, \"command\": \"old\"},\n  \"a\": {}\n}}",
		after:   "{\"mcpServers\": {\n  // mine\n  \"x\": {\"args\": [\"a\", \"b\"], /* why */ \"timeout\": 5, \"command\": \"/bin/x\"},\n  \"a\": {}\n}}",
		removed: "{\"mcpServers\": {\n  // mine\n  \"a\": {}\n}}",
	},
	{
		name:    "the entry is there twice",
		before:  `{"mcpServers":{"x":{},"\u0078":{}}}`,
		after:   `{"mcpServers":{"x":{},"\u0078":{"command": "/bin/x","args": ["a", "b"]}}}`,
		removed: `{"mcpServers":{}}`,
	},
}

var tomlCases = []editCase{
	{name: "no file", after: "[mcp_servers.x]\ncommand = \"/bin/x\"\nargs = [\"a\", \"b\"]\n"},
	{
		name:   "CRLF and no last line end",
		before: "model = 'm' # mine\r\n[mcp_servers.xy]\r\ncommand = 'y'",
		after:  "model = 'm' # mine\r\n[mcp_servers.xy]\r\ncommand = 'y'\r\n\r\n[mcp_servers.x]\r\ncommand = \"/bin/x\"\r\nargs = [\"a\", \"b\"]",
	},
	{
		name:   "a header inside a string",
		before: "note = '''\n[mcp_servers.x]\ncommand = 'no'\n'''\n",
		after:  "note = '''\n[mcp_servers.x]\ncommand = 'no'\n'''\n\n[mcp_servers.x]\ncommand = \"/bin/x\"\nargs = [\"a\", \"b\"]\n",
	},
	{
		name:    "the entry is there, with settings of the user's",
		before:  "a = 1\n\n[ mcp_servers . \"x\" ] # mine\nargs  =  [\n  'old',\n] # why\ntool_timeout_sec = 5\n\n[mcp_servers.x.env]\nA = 'b'\n\n# about z\n[z]\n",
		after:   "a = 1\n\n[ mcp_servers . \"x\" ] # mine\ncommand = \"/bin/x\"\nargs  =  [\"a\", \"b\"] # why\ntool_timeout_sec = 5\n\n[mcp_servers.x.env]\nA = 'b'\n\n# about z\n[z]\n",
		removed: "a = 1\n\n# about z\n[z]\n",
	},
	{
		name:    "dotted keys",
		before:  "[mcp_servers]\nx.command = 'old'\nx.args = []\ny = { command = 'y' }\n",
		after:   "[mcp_servers]\nx.command = \"/bin/x\"\nx.args = [\"a\", \"b\"]\ny = { command = 'y' }\n",
		removed: "[mcp_servers]\ny = { command = 'y' }\n",
	},
}

func TestEdits(t *testing.T) {
	for f, cases := range map[format][]editCase{jsonFiles: jsonCases, tomlFormat{}: tomlCases} {
		for _, c := range cases {
			t.Run(fmt.Sprintf("%T/%s", f, c.name), func(t *testing.T) {
				after, err := f.set(c.before, "x", plainEntry)
				must(t, err)
				wantSame(t, after, c.after)
				removed, err := f.remove(after, "x")
				must(t, err)
				if c.removed == "" {
					c.removed = c.before
				}
				wantSame(t, removed, c.removed)
			})
		}
	}
}

func TestFilesThatDoNotParse(t *testing.T) {
	for _, c := range []struct {
		format     format
		text, want string
	}{
		{jsonFiles, "{\n  \"a\": 1\n  \"b\": 2\n}", "line 3, column 3"},
		{jsonFiles, "{\n  \"a\": \"C:\\Users\"\n}", "line 2, column 8"},
		{jsonFiles, "{“a”: 1}", "line 1, column 2"},
		{jsonFiles, `{"a":`, "unexpected EOF"},
		{jsonFiles, "\n[]", "line 2, column 1: expected an object"},
		{jsonFiles, `{"mcpServers": []}`, `line 1, column 16: expected "mcpServers" to be an object`},
		{tomlFormat{}, "a = 1\nb = = 2\n", "line 2, column 5"},
		{tomlFormat{}, "[a]\n[a]\n", "line 2, column 2"},
		{tomlFormat{}, "mcp_servers = 3\n", "to be a table"},
	} {
		_, err := c.format.entries(c.text)
		wantError(t, err, c.want)
	}
}

func TestInlineTOMLIsRefused(t *testing.T) {
	for _, text := range []string{"mcp_servers = { y = { command = 'y' } }\n", "[mcp_servers]\nx = { command = 'old' }\n"} {
		_, err := tomlFormat{}.set(text, "x", plainEntry)
		wantError(t, err, "inline")
	}
	_, err := tomlFormat{}.remove("mcp_servers = { x = { command = 'y' } }\n", "x")
	wantError(t, err, "inline")
}

const awkward = "C:\\a \"b\" 'c'\n\t\x7f\u2028é😀 # ] // */"

func FuzzJSON(f *testing.F) {
	for _, c := range jsonCases {
		f.Add(c.before, awkward)
	}
	f.Fuzz(func(t *testing.T, text, word string) {
		checkEdits(t, jsonFiles, "mcpServers", text, word, func(text string, into *map[string]any) error {
			standard, err := hujson.Standardize([]byte(text + "\n"))
			if err != nil {
				return err
			}
			return json.Unmarshal(standard, into)
		})
	})
}

func FuzzTOML(f *testing.F) {
	for _, c := range tomlCases {
		f.Add(c.before, awkward)
	}
	f.Fuzz(func(t *testing.T, text, word string) {
		checkEdits(t, tomlFormat{}, tomlSection, text, word, func(text string, into *map[string]any) error {
			return toml.Unmarshal([]byte(text), into)
		})
	})
}

// checkEdits requires that setting and removing an entry change that entry, and nothing else that the file means.
func checkEdits(t *testing.T, f format, section, text, word string, decode func(string, *map[string]any) error) {
	entry := Entry{Command: word, Args: []string{word}}
	if _, err := f.entries(text); err != nil || (Host{}).checkLiteral(entry) != nil {
		return
	}
	rest := func(text string) string {
		var document map[string]any
		if decode(text, &document) != nil {
			return fmt.Sprint(map[string]any{})
		}
		servers, _ := document[section].(map[string]any)
		if delete(servers, "x"); len(servers) == 0 {
			delete(document, section)
		}
		return fmt.Sprint(document)
	}
	after, err := f.set(text, "x", entry)
	if err != nil {
		wantError(t, err, "inline")
		return
	}
	entries, err := f.entries(after)
	must(t, err)
	if got := entries["x"]; got.Malformed == nil && !slices.Equal(got.Words(), entry.Words()) {
		t.Errorf("read back %q from %q", got.Words(), after)
	}
	wantSame(t, rest(after), rest(text))

	removed, err := f.remove(after, "x")
	must(t, err)
	entries, err = f.entries(removed)
	must(t, err)
	if _, remains := entries["x"]; remains {
		t.Errorf("the entry remains in %q", removed)
	}
	wantSame(t, rest(removed), rest(text))
}

var must = testenv.Must

func wantSame[T any](t *testing.T, got, want T) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("-want +got:\n%s", difference)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}
