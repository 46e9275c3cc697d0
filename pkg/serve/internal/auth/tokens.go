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

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mcptrio/mcptrio/internal/platform/filelock"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

const (
	// minStrongLength is the least length of a token that is hard to guess, and of one that may stand without a name.
	minStrongLength = 20
	// maxAge is how long the content is used without being read again, even if its size and time are unchanged.
	maxAge = time.Second
)

// callers are keyed by the hash of their token, so that the time of a look-up tells nothing about any token.
type callers map[[sha256.Size]byte]tool.Caller

// A TokenFile holds one client a line, as NAME TOKEN [read-only]. [OpenTokenFile] makes it. Each look-up
// reads the file again if it has changed, so there is nothing to close. It is safe for concurrent use.
type TokenFile struct {
	path string

	mu        sync.Mutex
	callers   callers
	info      fs.FileInfo // nil while the file is missing
	readAt    time.Time
	lastError string // the one that was last logged
}

// OpenTokenFile reads a token file. It fails unless every line is usable.
func OpenTokenFile(path string) (*TokenFile, error) {
	f := &TokenFile{path: path}
	weak, err := f.read()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("token file %s does not exist; write one client a line, as NAME TOKEN [read-only], or drop --token-file to have a token generated", path)
	}
	if err != nil {
		return nil, fmt.Errorf("token file %s: %w", path, err)
	}
	if len(weak) > 0 {
		slog.Warn(fmt.Sprintf("tokens under %d characters can be guessed; make one with: openssl rand -hex 20", minStrongLength), "clients", weak)
	}
	return f, nil
}

// GenerateToken puts a new token in a file, unless it has one. Replicas that start together get the same.
func GenerateToken(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if err := filelock.Lock(file); err != nil {
		return errors.Join(err, file.Close())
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
	unchanged := err == nil && os.SameFile(info, f.info) && info.Size() == f.info.Size() && info.ModTime().Equal(f.info.ModTime())
	if !unchanged || time.Since(f.readAt) > maxAge {
		// The old tokens are not kept after an error, since the same edit may have revoked one.
		_, err := f.read()
		if err != nil && fmt.Sprint(err) != f.lastError {
			slog.Warn("only the usable lines of the token file are accepted", "file", f.path, "cause", err)
		}
		f.lastError = fmt.Sprint(err)
	}
	caller, ok := f.callers[hash]
	return caller, ok
}

// read loads the file, and returns the names of the clients whose tokens are short enough to guess.
func (f *TokenFile) read() (weak []string, err error) {
	f.info, _ = os.Stat(f.path) // If it fails, so does the read.
	f.readAt = time.Now()
	f.callers = nil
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
		caller, token, lineErr := parseClient(words)
		hash := sha256.Sum256([]byte(token))
		if _, taken := found[hash]; lineErr == nil && taken {
			lineErr = errors.New("its token is on an earlier line too; give each client its own")
		}
		if lineErr != nil {
			err = errors.Join(err, fmt.Errorf("line %d: %w", i+1, lineErr))
			continue
		}
		found[hash] = caller
		if len(token) < minStrongLength {
			weak = append(weak, caller.Name)
		}
	}
	if err == nil && len(found) == 0 {
		err = errors.New("it has no tokens; write one client a line, as NAME TOKEN [read-only]")
	}
	return found, weak, err
}

func parseClient(words []string) (caller tool.Caller, token string, err error) {
	last := len(words) - 1
	if strings.EqualFold(words[last], "read-only") {
		caller.ReadOnly = true
		words = words[:last]
	} else if last == 0 && len(words[0]) >= minStrongLength {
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
