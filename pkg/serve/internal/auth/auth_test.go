package auth

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/mcptrio/mcptrio/pkg/tool"
)

const token = "0123456789abcdefghijklmn"

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTokenFileAsPeopleSaveIt(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("zoë " + token + "\r\n")
	for content, want := range map[string]tool.Caller{
		"zoë " + token: {Name: "zoë"},
		utf16:          {Name: "zoë"},
		"\ufeffci\t" + token + "  Read-Only \r\n":      {Name: "ci", ReadOnly: true},
		"# clients\n\nci " + token + " # the builds\n": {Name: "ci"},
		"ci old-" + token + "\nci " + token:            {Name: "ci"},
		token + "\n":                                   {Name: "default"},
	} {
		file, err := OpenTokenFile(write(t, filepath.Join(t.TempDir(), "tokens"), content))
		if err != nil {
			t.Fatalf("%q: %v", content, err)
		}
		if got, ok := file.lookup(token); !ok || got != want {
			t.Errorf("%q: got %v, want %v", content, got, want)
		}
	}
}

func TestFaultsNameTheLineButNotTheToken(t *testing.T) {
	for content, want := range map[string]string{
		"# none\n":                    "no tokens",
		"\nalice":                     "line 2: write NAME TOKEN",
		"alice read-only":             "line 1: write NAME TOKEN",
		token + " read-only":          "line 1: write NAME TOKEN",
		"a " + token + " readonly":    "line 1: write NAME TOKEN",
		"a " + token + "\nb " + token: "line 2: its token is on an earlier line",
		`a "` + token + `"`:           "without quotes",
		"oauth:a " + token:            "belong to OAuth",
	} {
		_, err := OpenTokenFile(write(t, filepath.Join(t.TempDir(), "tokens"), content))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), token) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func TestChangesApplyAtOnce(t *testing.T) {
	path := write(t, filepath.Join(t.TempDir(), "tokens"), "a first-"+token)
	file, err := OpenTokenFile(path)
	if err != nil {
		t.Fatal(err)
	}
	accepts := func(name string, want bool) {
		t.Helper()
		if _, err := (&Authenticator{Tokens: file}).Authenticate(t.Context(), name+"-"+token); (err == nil) != want {
			t.Errorf("%s: got %v", name, err)
		}
	}
	accepts("first", true)
	write(t, path, "b second-"+token+"\na line with a mistake")
	accepts("first", false)
	accepts("second", true)
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	accepts("second", false)
	write(t, path, "a first-"+token)
	accepts("first", true)
}

func TestGeneratedTokenIsPrivateAndKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "token")
	var starts sync.WaitGroup
	var seen [8]string
	for i := range seen {
		starts.Go(func() {
			generateErr := GenerateToken(path)
			content, err := os.ReadFile(path)
			if seen[i] = strings.TrimSpace(string(content)); errors.Join(generateErr, err) != nil {
				t.Error(generateErr, err)
			}
		})
	}
	starts.Wait()
	file, err := OpenTokenFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, generated := range seen {
		if _, ok := file.lookup(generated); !ok {
			t.Errorf("%q was replaced", generated)
		}
	}
	if mode := file.info.Mode().Perm(); mode != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("its mode is %v", mode)
	}
}

func TestKeysComeOnlyOverTLSOrLoopback(t *testing.T) {
	for url, trusted := range map[string]bool{
		"https://login.example/x": true, "http://localhost:1": true, "http://[::1]": true,
		"http://login.example": false, "http://127.0.0.1.example": false, "file:///keys": false, "": false,
	} {
		if _, err := trustedURL(url); (err == nil) != trusted {
			t.Errorf("%q: got %v", url, err)
		}
	}
}

func FuzzParseTokens(f *testing.F) {
	f.Add("a " + token + " read-only # x\r\n" + token + "1\nread-only")
	f.Fuzz(func(t *testing.T, text string) {
		found, _, err := parseTokens(text)
		if err == nil && len(found) == 0 {
			t.Error("accepted a file that lets nobody in")
		}
		for _, caller := range found {
			if caller.Name == "" || strings.HasPrefix(caller.Name, oauthPrefix) {
				t.Errorf("accepted the name %q", caller.Name)
			}
		}
	})
}
