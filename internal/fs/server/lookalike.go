package server

import (
	"fmt"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// A target is a path that a call is about to change, or to put something into.
type target struct {
	path      string
	intent    sandbox.Intent
	permanent bool // the call asks that no history be kept
}

// folderOf returns the target of a move or a copy. Neither overwrites, so only a destination's folder can be a look-alike.
func folderOf(destination string) target {
	folder, _ := filepath.Split(destination)
	return target{path: folder}
}

// checkLookAlikes returns a note for each target that is missing as typed and leads to a look-alike, as a-b.md
// does to a–b.md. If the change cannot be undone it refuses instead, unless the two are the same text.
func (s *server) checkLookAlikes(box *sandbox.Sandbox, targets []target) (notes []string, err error) {
	for _, t := range targets {
		typed, err := locate(box, t.path, t.intent|sandbox.Exact)
		if err != nil || typed.Exists { // The change itself reports a path that is refused.
			continue
		}
		found, err := locate(box, t.path, t.intent)
		if err != nil || found.Path == typed.Path {
			continue
		}
		asked, used := tool.OneLine(t.path), tool.OneLine(found.Path)
		if (t.permanent || s.noHistory) && plainText(typed.Path) != plainText(found.Path) {
			return nil, fmt.Errorf("%s does not exist as typed, and this change cannot be undone, so nothing was changed. If you mean its look-alike, give that exactly: %s", asked, used)
		}
		notes = append(notes, fmt.Sprintf("%s did not exist as typed, so its look-alike was used: %s", asked, used))
	}
	return notes, nil
}

// plainText composes accents and makes no-break spaces plain. Systems change both without anyone choosing to.
func plainText(path string) string {
	return strings.NewReplacer("\u00a0", " ", "\u202f", " ").Replace(norm.NFC.String(path))
}

// foldPath returns one form for all the spellings of a path that differ only in case or in look-alike characters.
func foldPath(path string) string { return strings.ToLower(sandbox.LookAlike(path)) }
