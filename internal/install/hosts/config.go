package hosts

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// An Entry says how a host starts or reaches one server.
type Entry struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env"`
	Dir     string            `json:"cwd"`
	URL     string            `json:"url"`
	HTTPURL string            `json:"httpUrl"`

	// Hosts differ in which of these they use. [Config.DisabledBy] reads both.
	Enabled  *bool `json:"enabled"`
	Disabled bool  `json:"disabled"`

	// Malformed is set if one of the fields above has the wrong type in the file.
	Malformed error `json:"-"`
}

// Words returns the command and its arguments.
func (e Entry) Words() []string { return append([]string{e.Command}, e.Args...) }

// Remote reports whether the host connects to the server instead of starting it.
func (e Entry) Remote() bool { return e.URL != "" || e.HTTPURL != "" }

// A format edits the text of a config file, and keeps every byte that it need not change.
type format interface {
	entries(text string) (map[string]Entry, error)
	// set writes the command and its arguments. The entry's other settings are the user's, and stay.
	set(text, name string, entry Entry) (string, error)
	remove(text, name string) (string, error)
}

// A Config is a host's config file at the moment when [Host.Read] read it. A missing file reads as an empty one.
type Config struct {
	Path    string
	Entries map[string]Entry

	host   Host
	stored []byte // nil if there is no file
	bom    bom
	text   string // stored, decoded
}

// A bom is a byte order mark, with the encoding that it stands for.
type bom struct {
	bytes    string
	encoding encoding.Encoding
}

func (m bom) encode(text string) []byte {
	encoded, _ := m.encoding.NewEncoder().String(text) // each of these encodings holds any text
	return []byte(m.bytes + encoded)
}

func bomOf(stored []byte) bom {
	for _, m := range []bom{
		{"\xef\xbb\xbf", encoding.Nop},
		{"\xff\xfe", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
		{"\xfe\xff", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
	} {
		if bytes.HasPrefix(stored, []byte(m.bytes)) {
			return m
		}
	}
	return bom{"", encoding.Nop}
}

// Read reads the host's config file.
func (h Host) Read() (*Config, error) {
	path, err := h.Path()
	if err != nil {
		return nil, err
	}
	stored, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	c := &Config{Path: path, host: h, stored: stored, bom: bomOf(stored)}
	c.text, err = c.bom.encoding.NewDecoder().String(string(stored[len(c.bom.bytes):]))
	if err == nil {
		c.Entries, err = h.format.entries(c.text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s does not parse: %w", path, err)
	}
	return c, nil
}

// ReadToEdit is [Host.Read] for someone who means to change the file. Its error tells them the next step.
func (h Host) ReadToEdit() (*Config, error) {
	c, err := h.Read()
	if err != nil {
		return nil, fmt.Errorf("%w; it was left as it is, so mend it and try again", err)
	}
	return c, nil
}

// DisabledBy names the setting by which the user has disabled an entry, or returns "".
func (c *Config) DisabledBy(name string) string {
	switch entry := c.Entries[name]; {
	case entry.Disabled:
		return `its "disabled" setting`
	case isFalse(entry.Enabled):
		return `its "enabled" setting`
	case c.host.disabledBy != nil:
		return c.host.disabledBy(c, name)
	}
	return ""
}

// isFalse reports whether a setting is there, and false.
func isFalse(setting *bool) bool { return setting != nil && !*setting }

// Untrusted says why the host would start no server when run in dir, and how to
// change that. Both are "" if it would start them.
func (c *Config) Untrusted(dir string) (reason, remedy string) {
	if c.host.untrusted == nil {
		return "", ""
	}
	return c.host.untrusted(c, dir)
}

// An extension is a departure from plain JSON in UTF-8.
type extension string

const (
	byteOrderMark extension = "a byte order mark"
	comment       extension = "a comment"
	trailingComma extension = "a trailing comma"
)

// Unreadable says why the host cannot read a file that we can, or is nil.
func (c *Config) Unreadable() error {
	if c.bom.encoding != encoding.Nop {
		return fmt.Errorf("%s is UTF-16, but %s reads UTF-8", c.Path, c.host.Title)
	}
	used := jsonExtensions(c.text)
	used[byteOrderMark] = c.bom.bytes != ""
	for _, rejected := range c.host.rejects {
		if used[rejected] {
			return fmt.Errorf("%s has %s, which %s does not accept", c.Path, rejected, c.host.Title)
		}
	}
	return nil
}

// Render returns a config file that holds only the entry.
func (h Host) Render(name string, entry Entry) (string, error) {
	if err := h.checkLiteral(entry); err != nil {
		return "", err
	}
	return h.format.set("", name, entry)
}

// checkLiteral refuses an entry whose words would not reach the server as they are.
func (h Host) checkLiteral(entry Entry) error {
	for _, word := range entry.Words() {
		if !utf8.ValidString(word) {
			return fmt.Errorf("%q is not valid UTF-8, so a config file cannot hold it; use another name", word)
		}
	}
	if variable := h.Variable(entry.Words()...); variable != "" {
		return fmt.Errorf("%s would take %q in the entry for a variable and replace it; use a name without it", h.Title, variable)
	}
	return nil
}

// A Change says what was done to a config file.
type Change struct {
	Path    string
	Changed bool
	Backup  string // "" if there was no file before
}

// Set adds an entry, or gives the one of that name another command and arguments.
func (h Host) Set(name string, entry Entry) (Change, error) {
	if err := h.checkLiteral(entry); err != nil {
		return Change{}, err
	}
	return h.edit(func(c *Config) (string, error) {
		old, found := c.Entries[name]
		switch {
		case old.Remote():
			return "", fmt.Errorf("its entry %s connects to a URL; uninstall that first", name)
		case found && old.Malformed == nil && slices.Equal(old.Words(), entry.Words()):
			return c.text, nil
		}
		text, err := h.format.set(c.text, name, entry)
		if err != nil {
			return "", err
		}
		if entries, _ := h.format.entries(text); entries[name].Malformed != nil {
			return "", fmt.Errorf("a setting of its entry %s has the wrong type (%w); mend that, or uninstall first", name, entries[name].Malformed)
		}
		return text, nil
	})
}

// Remove removes an entry, if there is one.
func (h Host) Remove(name string) (Change, error) {
	return h.edit(func(c *Config) (string, error) {
		if _, found := c.Entries[name]; !found {
			return c.text, nil
		}
		return h.format.remove(c.text, name)
	})
}

// lineEnd returns the line end that a text uses.
func lineEnd(text string) string {
	if line, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(line, "\r") {
		return "\r\n"
	}
	return "\n"
}
