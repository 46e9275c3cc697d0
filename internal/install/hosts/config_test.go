package hosts

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"
)

// hostWith returns a host whose config file is in a new folder and, unless content is empty, holds it.
func hostWith(t *testing.T, content string) (Host, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "host", "config.json")
	if content != "" {
		create(t, path, content)
	}
	return Host{Title: "Host", locate: func(system) string { return path }, format: jsonFiles, variable: bracedVariable}, path
}

func create(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o644))
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func namesBeside(t *testing.T, path string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(filepath.Dir(path))
	must(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func link(t *testing.T, target, path string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	err := os.Symlink(target, path)
	if _, missing := os.Lstat(path); missing != nil && runtime.GOOS == "windows" {
		t.Skip("this user cannot make links")
	}
	must(t, err)
}

func TestEachChangeHasItsBackupAndARepeatHasNone(t *testing.T) {
	const original = `{"mcpServers":{"a":{}}}`
	host, path := hostWith(t, original)
	change, err := host.Set("x", plainEntry)
	must(t, err)
	wantSame(t, change, Change{path, true, path + ".bak"})
	installed := contentOf(t, path)

	change, err = host.Set("x", plainEntry)
	must(t, err)
	wantSame(t, change, Change{Path: path})

	for range 2 {
		_, err = host.Remove("x")
		must(t, err)
	}
	wantSame(t, namesBeside(t, path), []string{"config.json", "config.json.2.bak", "config.json.bak"})
	wantSame(t, []string{contentOf(t, path), contentOf(t, path+".bak"), contentOf(t, path+".2.bak")}, []string{original, original, installed})
}

func TestByteOrderMarksAreKept(t *testing.T) {
	for _, bom := range []string{"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"} {
		text, err := bomOf([]byte(bom)).encoding.NewEncoder().String(`{"mcpServers":{"é":{}}}`)
		must(t, err)
		host, path := hostWith(t, bom+text)
		_, err = host.Set("x", plainEntry)
		must(t, err)
		config, err := host.Read()
		must(t, err)
		wantSame(t, config.Entries, map[string]Entry{"é": {}, "x": plainEntry})
		_, err = host.Remove("x")
		must(t, err)
		wantSame(t, contentOf(t, path), bom+text)
	}
}

func TestRefusalsLeaveTheFile(t *testing.T) {
	for _, c := range []struct {
		content, argument string
		mode              os.FileMode
		want              string
	}{
		{`{"a" 1}`, "a", 0o644, "line 1, column 6"},
		{`{"mcpServers":{"x":{"url":"http://localhost/mcp"}}}`, "a", 0o644, "connects to a URL"},
		{`{"mcpServers":{"x":{"env":{"A":1}}}}`, "a", 0o644, "wrong type"},
		{"\xff\xfe{\x00\"\x00\x00\xd8\"\x00:\x001\x00}\x00", "a", 0o644, "not valid UTF-16"},
		{`{}`, "a", 0o444, "read-only"},
		{`{}`, "/data/${HOME}", 0o644, `"${HOME}"`},
		{`{}`, "caf\xe9", 0o644, "not valid UTF-8"},
	} {
		host, path := hostWith(t, c.content)
		must(t, os.Chmod(path, c.mode))
		_, err := host.Set("x", Entry{Command: "/bin/x", Args: []string{c.argument}})
		wantError(t, err, c.want)
		wantSame(t, contentOf(t, path), c.content)
		wantSame(t, namesBeside(t, path), []string{"config.json"})
	}
}

func TestALinkAndItsTargetsModeAreKept(t *testing.T) {
	host, path := hostWith(t, "")
	target := filepath.Join(t.TempDir(), "dotfiles.json")
	link(t, target, path)
	_, err := host.Set("x", plainEntry)
	wantError(t, err, "leads nowhere")

	create(t, target, "{}")
	must(t, os.Chmod(target, 0o640))
	before, err := os.Stat(target)
	must(t, err)
	_, err = host.Set("x", plainEntry)
	must(t, err)
	wantSame(t, contentOf(t, target), jsonCases[0].after[:len(jsonCases[0].after)-1])
	wantSame(t, namesBeside(t, target), []string{"dotfiles.json"})
	after, err := os.Stat(target)
	must(t, err)
	wantSame(t, after.Mode(), before.Mode())

	// The backup lies beside the link, where more people may be able to look.
	backup, err := os.Stat(path + ".bak")
	must(t, err)
	if runtime.GOOS != "windows" {
		wantSame(t, backup.Mode(), 0o600)
	}
}

func TestParallelInstallsAllLand(t *testing.T) {
	host, _ := hostWith(t, "")
	want := map[string]Entry{}
	var installs sync.WaitGroup
	for i := range 6 {
		want[fmt.Sprint(i)] = plainEntry
		installs.Go(func() {
			if _, err := host.Set(fmt.Sprint(i), plainEntry); err != nil {
				t.Error(err)
			}
		})
	}
	installs.Wait()
	config, err := host.Read()
	must(t, err)
	wantSame(t, config.Entries, want)
}

func TestAHostsOwnWriteIsNotLost(t *testing.T) {
	host, path := hostWith(t, `{"n":1}`)
	_, err := host.edit(func(c *Config) (string, error) {
		create(t, path, `{"n":2}`)
		return c.text + " ", nil
	})
	must(t, err)
	wantSame(t, contentOf(t, path), `{"n":2} `)
	wantSame(t, namesBeside(t, path), []string{"config.json", "config.json.bak"})
}

func TestAnAbandonedLockIsTaken(t *testing.T) {
	host, path := hostWith(t, "{}")
	must(t, os.Mkdir(path+".lock", 0o700))
	must(t, os.Chtimes(path+".lock", time.Time{}, time.Now().Add(-time.Hour)))
	_, err := host.Set("x", plainEntry)
	must(t, err)
	wantSame(t, namesBeside(t, path), []string{"config.json", "config.json.bak"})
}

func TestWhatAHostCannotRead(t *testing.T) {
	for _, c := range []struct{ host, content, want string }{
		{"claude-desktop", "\xef\xbb\xbf{}", "a byte order mark"},
		{"claude-code", "\xef\xbb\xbf" + `{"a": "// ,}"}`, ""},
		{"claude-code", `{"a": [/**/]}`, "a comment"},
		{"gemini", `{"a": [1] /* , */}`, ""},
		{"gemini", `{"a": [1,]}`, "a trailing comma"},
		{"vscode", `{"a": 1, /**/}`, ""},
		{"vscode", "\xff\xfe{\x00}\x00", "UTF-16"},
	} {
		host, _ := Find(c.host)
		elsewhere, _ := hostWith(t, c.content)
		host.locate = elsewhere.locate
		config, err := host.Read()
		must(t, err)
		if c.want == "" {
			must(t, config.Unreadable())
		} else {
			wantError(t, config.Unreadable(), c.want)
		}
	}
}

func TestVSCodeTakesANumberForAVariable(t *testing.T) {
	host, _ := Find("vscode")
	entries, err := host.format.entries(`{"servers": {"x": {"env": {"PORT": 80}}, "y": 1}}`)
	must(t, err)
	wantSame(t, entries["x"], Entry{Env: map[string]string{"PORT": "80"}})
}
