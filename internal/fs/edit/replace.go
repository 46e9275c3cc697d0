package edit

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcptrio/mcptrio/internal/fs/text"
)

// Replace replaces the one place where oldText stands, or every place if all is set.
// If it stands nowhere, one place will do that differs only in the space around its lines, or only in
// characters that look the same. The note, which goes on from "The edit", then says so.
func (f *File) Replace(oldText, newText string, all bool) (note string, err error) {
	old, replacement := f.asInView(oldText), f.asInView(newText)
	switch {
	case len(old) == 0:
		return "", errors.New("oldText is empty. To insert, give a line next to the place and repeat it in newText; to add at the end, use write_file with append")
	case oldText != newText && bytes.Equal(old, replacement):
		return "", errors.New("oldText and newText differ only in line endings, which an edit keeps as they are; to change them, use write_file with lineEnding")
	case all && bytes.Count(f.view, old) > maxMatches:
		return "", errors.New("oldText has more than a million matches, which is the limit; replace something longer")
	}
	splices := f.exactMatches(old, replacement, all)
	if len(splices) > 1 && !all {
		return "", fmt.Errorf("oldText has %s. Add text from around the one you mean, or set replaceAll", f.places(splices))
	}
	if grown := len(splices) * (len(replacement) - len(old)); grown > maxGrowth {
		return "", fmt.Errorf("replacing %d matches would add more than %d MiB to the file", len(splices), maxGrowth>>20)
	}
	if len(splices) == 0 {
		if matches := f.looseMatches(old); matches != nil {
			return f.replaceLoosely(old, replacement, matches)
		}
		return f.replaceLookAlike(old, replacement)
	}
	if i := slices.IndexFunc(splices, f.startsInIndent); i >= 0 {
		line := f.lineAt(splices[i].Start)
		if matches := f.looseMatches(old); len(splices) == 1 && matches != nil {
			if note, err := f.replaceLoosely(old, replacement, matches); err == nil {
				return note, nil
			}
		}
		return "", fmt.Errorf("oldText is indented less than line %d, so the depth of the new lines is unclear. Give that line's whole indentation in oldText and newText", line)
	}
	if all {
		note = f.noteLookAlikes(old)
	}
	return note, f.Splice(splices)
}

// exactMatches returns all the matches that do not overlap or, unless all is set, the first
// few of any kind: one that overlaps another is still a second way to read the request.
func (f *File) exactMatches(old, replacement []byte, all bool) (matches []Splice) {
	for from := 0; all || len(matches) <= maxLinesNamed; {
		skipped := bytes.Index(f.view[from:], old)
		if skipped < 0 {
			break
		}
		match := Splice{Start: from + skipped, End: from + skipped + len(old), New: replacement}
		from = match.Start + 1
		if f.splitsLetter(match.End) {
			continue
		}
		matches = append(matches, match)
		if all {
			from = match.End
		}
	}
	return matches
}

// These stop a replacement from taking all memory before the policy's own limit can be checked.
const (
	maxMatches = 1_000_000
	maxGrowth  = 256 << 20
)

func (f *File) splitsLetter(offset int) bool { return !f.unknown && text.SplitsLetter(f.view, offset) }

// asInView gives typed text the view's line endings. A final CR is what is left of a CRLF in a copied line.
func (f *File) asInView(typed string) []byte {
	typed = strings.ReplaceAll(typed, "\r\n", "\n")
	if len(f.crlf) > 0 {
		typed = strings.TrimSuffix(typed, "\r")
	}
	return []byte(typed)
}

// startsInIndent reports whether a one-line match was typed with too little
// indentation, which would put the lines that it adds at the wrong depth.
func (f *File) startsInIndent(s Splice) bool {
	multiline := func(b []byte) bool { return bytes.Contains(bytes.TrimRight(b, "\n"), lf) }
	if old := f.view[s.Start:s.End]; len(old) == 0 || !isBlank(old[0]) || multiline(old) || !multiline(s.New) {
		return false
	}
	const deepestIndent = 512 // looking further back for each match in a run of spaces would take quadratic time
	from := max(s.Start-deepestIndent, 0)
	indentStart := from + len(bytes.TrimRight(f.view[from:s.Start], " \t"))
	return indentStart < s.Start && (indentStart == 0 || f.view[indentStart-1] == '\n')
}

const maxLinesNamed = 20

// places says how many matches there are, and on which lines.
func (f *File) places(matches []Splice) string {
	var lines []string
	for _, match := range matches[:min(len(matches), maxLinesNamed)] {
		lines = append(lines, strconv.Itoa(f.lineAt(match.Start)))
	}
	if len(matches) > maxLinesNamed {
		return fmt.Sprintf("more than %d matches, at lines %s, ...", maxLinesNamed, strings.Join(lines, ", "))
	}
	return fmt.Sprintf("%d matches, at lines %s", len(matches), strings.Join(lines, ", "))
}

func (f *File) lineAt(offset int) int { return bytes.Count(f.view[:offset], lf) + 1 }
