package edit

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/runenames"

	"github.com/mcptrio/mcptrio/internal/fs/text"
)

// lookAlikes returns the first few places that read the same as old but have other characters.
func (f *File) lookAlikes(old []byte) (matches []Splice) {
	if f.unknown || text.IsASCII(old) && text.IsASCII(f.view) {
		return nil
	}
	haystack, needle := fold(f.view, foldTypography), fold(old, foldTypography).text
	for from := range occurrences(haystack.text, needle) {
		if len(needle) == 0 || len(matches) > maxLinesNamed {
			break
		}
		found, whole := haystack.unfold(span{from, from + len(needle)})
		lead := bytes.Index(old, f.view[found.start:found.end]) // old may start with characters that do not show
		exact := lead >= 0 && lead <= found.start && bytes.HasPrefix(f.view[found.start-lead:], old)
		if whole && !exact && !f.splitsLetter(found.end) {
			matches = append(matches, Splice{Start: found.start, End: found.end})
		}
	}
	return matches
}

// replaceLookAlike replaces the one place that reads the same as old. What the replacement only repeats stays as the file has it.
func (f *File) replaceLookAlike(old, replacement []byte) (note string, err error) {
	matches := f.lookAlikes(old)
	if len(matches) == 0 {
		return "", f.missing(old, replacement)
	}
	match := matches[0]
	found, line := f.view[match.Start:match.End], f.lineAt(match.Start)
	difference := nameLookAlikes(old, found)
	if len(matches) > 1 {
		return "", fmt.Errorf("oldText is not in the file, but text that looks the same has %s. At the first, %s. Use the file's own characters, or add text from around the one you mean", f.places(matches), difference)
	}
	respelled, ok := respell(old, found, replacement)
	match.New = respelled
	if !ok || f.startsInIndent(match) {
		return "", fmt.Errorf("oldText looks like the text at line %d, but %s. Use the file's own text, with its indentation:\n%s", line, difference, excerpt(found))
	}
	note = fmt.Sprintf("matched line %d, though %s; what it did not change was left as it is", line, difference)
	return note, f.Splice([]Splice{match})
}

// noteLookAlikes tells a caller who means to replace every match of the first place that only looks like one.
func (f *File) noteLookAlikes(old []byte) string {
	matches := f.lookAlikes(old)
	if len(matches) == 0 {
		return ""
	}
	first := matches[0]
	return fmt.Sprintf("left text that only looks like oldText, first at line %d, where %s", f.lineAt(first.Start), nameLookAlikes(old, f.view[first.Start:first.End]))
}

// respell makes in found the changes that lead from old to replacement.
// It fails if one of them takes only part of a character of found, such as one dot of an ellipsis.
func respell(old, found, replacement []byte) (respelled []byte, ok bool) {
	typed, wanted := characters(old), characters(replacement)
	starts := []int{0} // of the typed characters, once they are folded
	for i, character := range typed {
		starts = append(starts, starts[i]+len(foldTypography(character)))
	}
	actual, done := fold(found, foldTypography), 0
	for _, run := range diffLines(typed, wanted) {
		changed, whole := actual.unfold(span{starts[run.Start], starts[run.End]})
		if !whole {
			return nil, false
		}
		respelled = append(respelled, found[done:max(changed.start, done)]...)
		respelled = append(respelled, strings.Join(wanted[run.ReplStart:run.ReplEnd], "")...)
		done = max(changed.end, done)
	}
	return append(respelled, found[done:]...), true
}

// nameLookAlikes names the characters, in either text, that could be taken for others. It leaves out
// those that both have equally often, unless nothing else differs. It is empty if there are none.
func nameLookAlikes(old, found []byte) string {
	var clauses []string
	if names := confusable(found, old); names != "" {
		clauses = append(clauses, "the file has "+names)
	}
	if names := confusable(old, found); names != "" {
		clauses = append(clauses, "oldText has "+names)
	}
	if names := confusable(found, nil); clauses == nil && names != "" && bytes.Equal(fold(old, foldShapes).text, fold(found, foldShapes).text) {
		return "the file has " + names + " in another place"
	}
	return strings.Join(clauses, " and ")
}

// confusable names the first few characters that could be taken for others, of those that text has more often than other.
func confusable(text, other []byte) string {
	const maxNamed = 4
	var seen []rune
	var names []string
	for _, changed := range fold(text, foldShapes).regions {
		for _, r := range string(text[changed.from.start:changed.from.end]) {
			if r < utf8.RuneSelf || len(names) == maxNamed || slices.Contains(seen, r) {
				continue
			}
			seen = append(seen, r)
			if bytes.Count(text, []byte(string(r))) > bytes.Count(other, []byte(string(r))) {
				names = append(names, fmt.Sprintf("%U (%s)", r, strings.ToLower(runenames.Name(r))))
			}
		}
	}
	return strings.Join(names, ", ")
}
