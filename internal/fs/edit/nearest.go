package edit

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcptrio/mcptrio/internal/fs/text"
	"github.com/mcptrio/mcptrio/pkg/tool/word"
)

// missing explains a failed match with what a model needs to get it right next time.
func (f *File) missing(old, replacement []byte) error {
	message := "Could not find exact match for edit:\n" + excerpt(old)
	if f.unknown && !text.IsASCII(old) {
		return fmt.Errorf("%s\n%w", message, errUnknownEncoding)
	}
	shapes := fold(f.view, foldShapes)
	if start, end := nearest(shapes.text, fold(old, foldShapes).text); start < end {
		place, _ := shapes.unfold(span{start, end})
		found := f.view[place.start:place.end]
		message += fmt.Sprintf("\nThe nearest text is at line %d:\n%s", f.lineAt(place.start), excerpt(found))
		if f.unknown && !text.IsASCII(found) {
			message += "\nThat text is not UTF-8. Pass encoding, such as windows-1252, gbk or shift_jis."
		} else if difference := nameLookAlikes(old, found); difference != "" {
			message += "\nMind the characters that look like others: " + difference + "."
		}
	} else {
		message += "\nNothing in the file is like it; read the file again."
	}
	if at := bytes.Index(f.view, replacement); at >= 0 && len(bytes.TrimSpace(replacement)) >= 8 {
		message += fmt.Sprintf("\nnewText is at line %d, so this edit may have been made already.", f.lineAt(at))
	}
	return errors.New(message)
}

// nearest returns the whole lines that are most like want. Blanks do not count, since they are what is most often mistyped.
func nearest(text, want []byte) (start, end int) {
	want = withoutBlanks(bytes.TrimSpace(want))
	dense := withoutBlanks(text)
	start, end = bestWindow(dense, want)
	start = end - len(bytes.TrimLeft(dense[start:end], space))
	if start == end {
		return 0, 0
	}
	if bytes.Count(dense[start:end-1], lf) > bytes.Count(want, lf) { // it begins with the tail of the line above
		start = linesOn(dense, start, 1)
	}
	start, end = placeOfNonBlank(text, start), placeOfNonBlank(text, end-1)+1
	const reach = 200 // a minified file is all one line
	return max(bytes.LastIndexByte(text[:start], '\n')+1, word.Start(text, start-reach, reach)), min(linesOn(text, end-1, 1), word.End(text, end+reach, reach))
}

func isBlank(b byte) bool { return b == ' ' || b == '\t' }

func withoutBlanks(text []byte) []byte { return slices.DeleteFunc(bytes.Clone(text), isBlank) }

// placeOfNonBlank turns an index in withoutBlanks(text) into one in text.
func placeOfNonBlank(text []byte, index int) int {
	return slices.IndexFunc(text, func(b byte) bool {
		if !isBlank(b) {
			index--
		}
		return index < 0
	})
}

// bestWindow finds the stretch of text, as long as want, that shares most pairs of bytes with it. It takes one pass over the text.
func bestWindow(text, want []byte) (start, end int) {
	pair := func(b []byte, i int) int { return int(b[i])<<8 | int(b[i+1]) }
	lacking := make([]int32, 1<<16) // how many more of each pair the stretch needs
	for i := range len(want) - 1 {
		lacking[pair(want, i)]++
	}
	width, shared, best := len(want)-1, 0, 0
	for i := 0; i < len(text)-1 && width > 0; i++ {
		if i >= width {
			lacking[pair(text, i-width)]++
			if lacking[pair(text, i-width)] > 0 {
				shared--
			}
		}
		lacking[pair(text, i)]--
		if lacking[pair(text, i)] >= 0 {
			shared++
		}
		if shared > best {
			best, start, end = shared, max(i+1-width, 0), i+2
		}
	}
	if 5*best < 2*width { // Less than two fifths in common is chance.
		return 0, 0
	}
	return start, end
}

// excerpt returns the start of a text, to quote in a message.
func excerpt(text []byte) string {
	const maxSize = 1500
	if len(text) > maxSize {
		text = append(bytes.Clone(text[:word.Start(text, maxSize, maxSize/4)]), "..."...)
	}
	return strings.ToValidUTF8(strings.TrimSuffix(string(text), "\n"), "\uFFFD")
}
