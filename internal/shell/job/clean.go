package job

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

var (
	// escapes matches the sequences that set colours and modes, erase, or move the cursor. They hold no text.
	escapes = regexp.MustCompile(`\x1b(\[[0-?]*([@-~]|[!$]p)|\[\d q|[()][0B]|[78=>M])`)
	// partialEscape matches the beginning of such a sequence at the end of the output.
	partialEscape = regexp.MustCompile(`\x1b(\[[0-?]*)?$`)
	// controlStrings matches text that a terminal does not show, such as a window's title or a link's address.
	controlStrings = regexp.MustCompile(`\x1b[\]PX^_][^\x07\x1b]*(\x07|\x1b\\)`)
	// toFirstColumn rewrites the escapes that do what a carriage return does.
	toFirstColumn = strings.NewReplacer("\x1b[G", "\r", "\x1b[0G", "\r", "\x1b[1G", "\r")
)

// plain turns output into valid text and loses none of it. Colours and cursor movements
// are removed, CRLF becomes LF, and other control characters become their pictures, such as ␍.
func plain(raw []byte) string {
	return mapLines(raw, func(line string) string { return showControls(removeEscapes(line)) })
}

// fold is like plain, but leaves out what a terminal would overwrite or hide, such as
// the earlier states of a progress bar. It reports whether any text was lost that way.
func fold(raw []byte) (text string, lost bool) {
	text = mapLines(raw, func(line string) string {
		visible := controlStrings.ReplaceAllLiteralString(line, "")
		lost = lost || visible != line
		line = removeEscapes(visible)
		if line == visible && holdsRecords(line) {
			return showControls(line)
		}
		line, overwritten := lastState(line)
		line, erased := applyBackspaces(line)
		lost = lost || overwritten || erased
		return showControls(line)
	})
	return text, lost
}

// mapLines converts each line that has control characters. The line is passed without its ending.
func mapLines(raw []byte, convert func(line string) string) string {
	text := strings.ToValidUTF8(string(raw), "\uFFFD")
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if i < len(lines)-1 {
			line = strings.TrimRight(line, "\r")
		}
		if strings.ContainsFunc(line, isControl) {
			line = convert(line)
		}
		lines[i] = line
	}
	return strings.Join(lines, "\n")
}

func removeEscapes(line string) string {
	return escapes.ReplaceAllLiteralString(toFirstColumn.Replace(line), "")
}

// holdsRecords reports whether the carriage returns in a line end records, as in a file from
// an old Mac. A program that redraws a line covers all that it wrote before, so a piece that
// is shorter than the one before it is data, unless it shows a percentage.
func holdsRecords(line string) bool {
	if strings.HasPrefix(line, "\r") {
		return false
	}
	previous := 0
	for piece := range strings.SplitAfterSeq(line, "\r") {
		width := utf8.RuneCountInString(piece)
		if width < previous && strings.HasSuffix(piece, "\r") && !strings.Contains(piece, "%") {
			return true
		}
		previous = width
	}
	return false
}

// lastState returns what was written after the last carriage return that has text
// after it. An earlier state is not lost if the next one repeats it.
func lastState(line string) (last string, lost bool) {
	for state := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == '\r' }) {
		lost = lost || !strings.HasPrefix(state, strings.TrimRight(last, " "))
		last = state
	}
	return last, lost
}

// applyBackspaces removes each backspace together with the character before it.
func applyBackspaces(line string) (text string, lost bool) {
	kept := make([]rune, 0, len(line))
	for _, r := range line {
		if r == '\b' && len(kept) > 0 {
			kept = kept[:len(kept)-1]
			lost = true
		} else if r != '\b' {
			kept = append(kept, r)
		}
	}
	return string(kept), lost
}

// showControls replaces control characters with their pictures. Removing them would run together
// what they separate, such as the names from find -print0.
func showControls(line string) string {
	return strings.Map(func(r rune) rune {
		if isControl(r) {
			return r + '␀'
		}
		return r
	}, line)
}

func isControl(r rune) bool { return r < ' ' && r != '\n' && r != '\t' }
