package edit

import (
	"bytes"
	"fmt"
	"strings"
)

// space is what a loose match ignores around a line. Wider spaces are part of the text.
const space = " \t\r\n"

// looseMatches returns the first few runs of whole lines that equal old but for the space around each line.
func (f *File) looseMatches(old []byte) (matches []Splice) {
	haystack, needle := trimmedLines(f.view), trimmedLines(old)
	for from := range occurrences(haystack, needle) {
		if len(matches) > maxLinesNamed || len(bytes.Trim(old, space)) == 0 {
			break
		}
		start := linesOn(f.view, 0, bytes.Count(haystack[:from], lf))
		matches = append(matches, Splice{Start: start, End: linesOn(f.view, start, bytes.Count(needle, lf)-1)})
	}
	return matches
}

// replaceLoosely replaces the loose match, of which there must be at least one, and gives the new lines the file's indentation.
func (f *File) replaceLoosely(old, replacement []byte, matches []Splice) (note string, err error) {
	if len(matches) > 1 {
		return "", fmt.Errorf("oldText differs from the file in white space. But for that it has %s. Use the file's own text:\n%s", f.places(matches), excerpt(f.view[matches[0].Start:matches[0].End]))
	}

	match := matches[0]
	found := f.view[match.Start:match.End]
	var ok bool
	match.New, ok = reindent(old, found, replacement)
	if !ok {
		return "", fmt.Errorf("oldText is indented differently from the file, so the depth of the new lines is unclear. Use the file's own text, from line %d:\n%s", f.lineAt(match.Start), excerpt(found))
	}
	if !bytes.HasSuffix(old, lf) && bytes.HasSuffix(found, lf) {
		match.End--
	} else if bytes.HasSuffix(old, lf) && !bytes.HasSuffix(found, lf) { // The file has no final newline, and stays so.
		match.New = bytes.TrimSuffix(match.New, lf)
	}
	note = fmt.Sprintf("matched line %d but for white space; the file's indentation was used", f.lineAt(match.Start))
	return note, f.Splice([]Splice{match})
}

// trimmedLines returns each line without the space around it, between newlines.
func trimmedLines(text []byte) []byte {
	trimmed := append(make([]byte, 0, len(text)+2), '\n')
	for line := range bytes.Lines(text) {
		trimmed = append(append(trimmed, bytes.Trim(line, space)...), '\n')
	}
	return trimmed
}

// reindent gives the replacement the file's indentation. A line that the edit does not change is taken from the file.
// A new line is indented as the file indents the old lines of the same depth, and if there are none, reindent fails.
func reindent(old, found, replacement []byte) (indented []byte, ok bool) {
	typed, actual := strings.Split(string(old), "\n"), strings.Split(string(found), "\n")
	wanted := strings.Split(string(replacement), "\n")
	if bytes.HasSuffix(old, lf) {
		actual = append(actual[:len(typed)-1], "")
	}
	depths, same := map[string]string{}, true
	for i, line := range typed {
		if strings.Trim(line, space) == "" {
			continue
		}
		from, to := indentOf(line), indentOf(actual[i])
		if known, seen := depths[from]; seen && known != to {
			return nil, false
		}
		depths[from] = to
		same = same && from == to
	}
	var lines []string
	done := 0
	for _, run := range diffLines(typed, wanted) {
		lines = append(lines, actual[done:run.Start]...)
		done = run.End
		for _, line := range wanted[run.ReplStart:run.ReplEnd] {
			if indent := indentOf(line); !same && indent != line {
				depth, known := depths[indent]
				if !known {
					return nil, false
				}
				line = depth + line[len(indent):]
			}
			lines = append(lines, line)
		}
	}
	return []byte(strings.Join(append(lines, actual[done:len(typed)]...), "\n")), true
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }
