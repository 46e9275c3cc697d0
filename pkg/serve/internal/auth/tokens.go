package auth

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mcptrio/mcptrio/pkg/tool"
)

const (
	// strongToken is the least length of a token that is hard to guess, and of one that may stand without a name.
	strongToken = 20
	// trustStat is how long an unchanged size and time are taken to mean unchanged content.
	trustStat = time.Second
)

// callers are keyed by the hash of their token, so that the time of a look-up tells nothing about any token.
type callers map[[sha256.Size]byte]tool.Caller

// A TokenFile holds one client a line, as NAME TOKEN [read-only]. It is read again when it changes.
type TokenFile struct {
	path string

	mu        sync.Mutex
	callers   callers
	info      fs.FileInfo // nil while the file is missing
	readAt    time.Time
	complaint string
}

// OpenTokenFile fails unless every line is usable.
func OpenTokenFile(path string) (*TokenFile, error) {
	f := &TokenFile{path: path}
	weak, err := f.read()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("token file %s does not exist; write one client a line, as NAME TOKEN [read-only], or drop --token-file to have a token generated", path)
	} else if err != nil {
		return nil, fmt.Errorf("token file %s: %w", path, err)
	}
	if len(weak) > 0 {
		slog.Warn(fmt.Sprintf("tokens under %d characters can be guessed; make one with: openssl rand -hex 20", strongToken), "clients", weak)
	}
	return f, nil
}

// GenerateToken puts a new token in a file, unless it has one. Replicas that start together get the same.
func GenerateToken(path string) error {
	file, err := lockedfile.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil && info.Size() == 0 {
		_, err = file.WriteString(rand.Text() + "\n")
	}
	return errors.Join(err, file.Close())
}

// Has reports whether the file holds a token now.
func (f *TokenFile) Has(token string) bool {
	_, ok := f.lookup(token)
	return ok
}

func (f *TokenFile) lookup(token string) (tool.Caller, bool) {
	hash := sha256.Sum256([]byte(token))
	info, err := os.Stat(f.path)
	f.mu.Lock()
	defer f.mu.Unlock()
	if err != nil || time.Since(f.readAt) > trustStat || !os.SameFile(info, f.info) || info.Size() != f.info.Size() || !info.ModTime().Equal(f.info.ModTime()) {
		// The old tokens are not kept after a fault, since the same edit may have revoked one.
		_, err := f.read()
		if err != nil && fmt.Sprint(err) != f.complaint {
			slog.Warn("only the usable lines of the token file are accepted", "file", f.path, "cause", err)
		}
		f.complaint = fmt.Sprint(err)
	}
	caller, ok := f.callers[hash]
	return caller, ok
}

func (f *TokenFile) read() (weak []string, err error) {
	f.info, _ = os.Stat(f.path) // reading fails for the same cause
	f.callers, f.readAt = nil, time.Now()
	content, err := os.ReadFile(f.path)
	if err == nil {
		content, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	}
	if err == nil {
		f.callers, weak, err = parseTokens(string(content))
	}
	return weak, err
}

// parseTokens returns the usable lines even if others are not. Its errors never quote a line, which may hold a token.
func parseTokens(text string) (found callers, weak []string, err error) {
	found = callers{}
	for i, line := range strings.Split(text, "\n") {
		words := strings.Fields(line)
		if comment := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' }); comment >= 0 {
			words = words[:comment]
		}
		if len(words) == 0 {
			continue
		}
		caller, token, fault := parseClient(words)
		hash := sha256.Sum256([]byte(token))
		if _, taken := found[hash]; fault == nil && taken {
			fault = errors.New("its token is on an earlier line too; give each client its own")
		}
		if fault != nil {
			err = errors.Join(err, fmt.Errorf("line %d: %w", i+1, fault))
			continue
		}
		if found[hash] = caller; len(token) < strongToken {
			weak = append(weak, caller.Name)
		}
	}
	if err == nil && len(found) == 0 {
		err = errors.New("it has no tokens; write one client a line, as NAME TOKEN [read-only]")
	}
	return found, weak, err
}

func parseClient(words []string) (caller tool.Caller, token string, err error) {
	if last := len(words) - 1; strings.EqualFold(words[last], "read-only") {
		caller.ReadOnly, words = true, words[:last]
	} else if last == 0 && len(words[0]) >= strongToken {
		words = []string{"default", words[0]}
	}
	switch {
	case len(words) != 2:
		err = errors.New("write NAME TOKEN, or NAME TOKEN read-only")
	case strings.HasPrefix(words[0], oauthPrefix):
		err = errors.New("names that start with " + oauthPrefix + " belong to OAuth clients")
	case strings.ContainsFunc(words[1], func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\'' }):
		err = errors.New("a token is plain ASCII, without quotes")
	default:
		caller.Name, token = words[0], words[1]
	}
	return caller, token, err
}
